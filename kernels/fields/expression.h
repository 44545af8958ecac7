/* Fields that follow from series and expressions. */
#ifndef ICE_FIELDS_EXPRESSION_H
#define ICE_FIELDS_EXPRESSION_H

#include "base/program.h"
#include "fields/values.h"

/* A series between two of its records. */
typedef struct {
  const double *earlier, *later;
  double weight; /* of the later */
  bool by_root;  /* it is the square roots that change linearly */
  double *out;
} ice_blend;

ICE_POINTWISE void ice_blend_records(const ice_blend *job, ice_local i) {
  const double earlier = job->earlier[i];
  if (job->weight == 0) {
    job->out[i] = earlier;
  } else if (job->by_root) {
    const double root = sqrt(earlier) + job->weight * (sqrt(job->later[i]) - sqrt(earlier));
    job->out[i] = root * root;
  } else {
    job->out[i] = earlier + job->weight * (job->later[i] - earlier);
  }
}

/* The last variable is no input. It is the cosine of the angle between the flow and the normal of a
 * front, and 1 elsewhere. */
enum { ICE_MOST_INPUTS = 72, ICE_FRONT_COSINE = ICE_MOST_INPUTS - 1 };

typedef struct {
  const double *values; /* or NULL, if it is `uniform` */
  double uniform;
  double unit; /* the SI value of the variable's deck unit */
  int16_t variable, stride;
  bool from_corners; /* it is at the nodes, and wanted at a face */
} ice_input;

/* A program, and where its variables are. */
typedef struct {
  ice_program program;
  ice_input inputs[ICE_MOST_INPUTS];
  int n_inputs;
  const ice_local *triangles; /* for inputs that come from the corners */
  double unit;                /* of the result */
} ice_bound_program;

ICE_POINTWISE double ice_input_at(const ice_input *input, const ice_local *triangles, int64_t i) {
  if (!input->values) return input->uniform;
  if (!input->from_corners) return input->values[i * input->stride];
  double sum = 0;
  for (int corner = 0; corner < 3; corner++)
    sum += input->values[(int64_t)triangles[3 * i + corner] * input->stride];
  return sum / 3;
}

/* In the deck's units. */
ICE_POINTWISE void ice_bind_variables(double variables[ICE_MOST_INPUTS],
                                      const ice_bound_program *bound, int64_t i) {
  variables[ICE_FRONT_COSINE] = 1;
  for (const ice_input *input = bound->inputs; input < bound->inputs + bound->n_inputs; input++)
    variables[input->variable] = ice_input_at(input, bound->triangles, i) / input->unit;
}

/* In SI units. */
ICE_POINTWISE double ice_bound_program_at(const ice_bound_program *bound, int64_t i) {
  double variables[ICE_MOST_INPUTS];
  ice_bind_variables(variables, bound, i);
  return ice_program_run(&bound->program, variables) * bound->unit;
}

/* The same at a point of a triangle, for a program that is bound at the nodes. */
ICE_POINTWISE double ice_bound_program_within(const ice_bound_program *bound, ice_element element,
                                              ice_corners point, double cosine) {
  double variables[ICE_MOST_INPUTS];
  variables[ICE_FRONT_COSINE] = cosine;
  for (const ice_input *input = bound->inputs; input < bound->inputs + bound->n_inputs; input++) {
    const double first = ice_input_at(input, bound->triangles, element.node[0]);
    double value = first; /* differences keep a constant exact, for comparisons */
    for (int i = 1; i < 3; i++)
      value += point.at[i] * (ice_input_at(input, bound->triangles, element.node[i]) - first);
    variables[input->variable] = value / input->unit;
  }
  return ice_program_run(&bound->program, variables) * bound->unit;
}

typedef struct {
  ice_bound_program bound;
  const bool *only; /* where to evaluate it, or NULL for everywhere */
  double *out;
  ice_value_check check; /* a value that fails it is not stored */
  double rounding;       /* by which one may fall short of a least value of 0 */
} ice_evaluation;

ICE_POINTWISE void ice_evaluate_at(const ice_evaluation *job, ice_local i) {
  if (job->only && !job->only[i]) return;
  double value = ice_bound_program_at(&job->bound, i);
  if (job->check.least == 0 && value < 0 && value >= -job->rounding) value = 0;
  if (ice_value_passes(&job->check, value)) job->out[i] = value;
}

#endif
