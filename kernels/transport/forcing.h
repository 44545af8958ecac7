/* Fields that change as a run goes on, worked out where the run is. */
#ifndef ICE_TRANSPORT_FORCING_H
#define ICE_TRANSPORT_FORCING_H

#include "base/program.h"
#include "transport/cell.h"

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

enum { ICE_MOST_INPUTS = 64 };

typedef struct {
  const double *values; /* or NULL, if it is `uniform` */
  double uniform;
  double unit; /* the SI value of the variable's bare unit */
  int16_t variable, stride;
  bool from_corners; /* it is at the nodes, and wanted at a face */
} ice_input;

typedef struct {
  ice_program program;
  ice_input inputs[ICE_MOST_INPUTS];
  int n_inputs;
  const ice_local *triangles;
  const bool *only; /* where to evaluate it, or NULL for everywhere */
  double unit;      /* of the result */
  double *out;

  int number;      /* by which a signal names it */
  double least;    /* that the field may be */
  double rounding; /* by which it may fall short of a least value of 0 */
  bool allows_nan;
  ice_signals *signals;
} ice_evaluation;

ICE_POINTWISE double ice_input_at(const ice_input *input, const ice_local *triangles, ice_local i) {
  if (!input->values) return input->uniform;
  if (!input->from_corners) return input->values[(int64_t)i * input->stride];
  double sum = 0;
  for (int corner = 0; corner < 3; corner++)
    sum += input->values[(int64_t)triangles[3 * (int64_t)i + corner] * input->stride];
  return sum / 3;
}

ICE_POINTWISE void ice_evaluate_at(const ice_evaluation *job, ice_local i) {
  if (job->only && !job->only[i]) return;
  double variables[ICE_MOST_INPUTS];
  for (int k = 0; k < job->n_inputs; k++)
    variables[job->inputs[k].variable] =
        ice_input_at(&job->inputs[k], job->triangles, i) / job->inputs[k].unit;
  double value = ice_program_run(&job->program, variables) * job->unit;
  if (job->least == 0 && value < 0 && value >= -job->rounding) value = 0;
  if (isnan(value) ? job->allows_nan : isfinite(value) && value >= job->least)
    job->out[i] = value;
  else
    ice_raise_to(&job->signals->invalid, 1 + job->number);
}

#endif
