/* The work on whole vectors, a row at a time. A function that returns a value is summed. */
#ifndef ICE_ALGEBRA_VECTORS_H
#define ICE_ALGEBRA_VECTORS_H

#include "algebra/block.h"
#include "base/hash.h"
#include "physics/constraint.h"

#include <math.h>
#include <string.h>

/* The numbers of CG, which stay on the processor. */
typedef struct {
  double r_z, p_ap;
  double r_z_before; /* 0 in the first iteration */
} ice_cg_numbers;

/* What the host learns of an iteration. */
typedef struct {
  double r_z, p_ap;
} ice_cg_report;

/* Preconditioned CG. The solution adds up many steps, so it alone has double precision. */
typedef struct {
  ice_vec2 *correction;
  ice_vec2f *residual, *preconditioned, *direction, *a_direction; /* r, z, p and A p */
  const ice_vec2 *force;                                          /* the right-hand side [N] */
  double factor;                                                  /* which scales that */
  ice_cg_numbers *numbers;
  ice_cg_report *report;
} ice_cg;

ICE_POINTWISE double ice_float_dot(ice_vec2f a, ice_vec2f b) {
  return (double)a.x * b.x + (double)a.y * b.y;
}

ICE_POINTWISE void ice_cg_begin(const ice_cg *job, ice_local v) {
  const ice_vec2 none = {0, 0};
  const ice_vec2f residual = {(float)(job->factor * job->force[v].x),
                              (float)(job->factor * job->force[v].y)};
  job->correction[v] = none;
  job->residual[v] = residual;
}

ICE_POINTWISE double ice_cg_dot_r_z(const ice_cg *job, ice_local v) {
  return ice_float_dot(job->residual[v], job->preconditioned[v]);
}

ICE_POINTWISE void ice_cg_update_direction(const ice_cg *job, ice_local v) {
  ice_vec2f direction = job->preconditioned[v];
  if (job->numbers->r_z_before != 0) {
    const float factor = (float)(job->numbers->r_z / job->numbers->r_z_before);
    direction.x += factor * job->direction[v].x;
    direction.y += factor * job->direction[v].y;
  }
  job->direction[v] = direction;
}

ICE_POINTWISE double ice_cg_dot_p_ap(const ice_cg *job, ice_local v) {
  return ice_float_dot(job->direction[v], job->a_direction[v]);
}

/* Returns the square of the new residual. Rounding can make the matrix of a stiff, barely held
 * plate look singular. The first direction is still one of descent, so it is better than none. */
ICE_POINTWISE double ice_cg_update_solution(const ice_cg *job, ice_local v) {
  const ice_cg_numbers numbers = *job->numbers;
  if (!(numbers.r_z > 0) || (!(numbers.p_ap > 0) && numbers.r_z_before != 0))
    return ice_float_dot(job->residual[v], job->residual[v]);
  const double factor = numbers.p_ap > 0 ? numbers.r_z / numbers.p_ap : 1;
  const ice_vec2 correction = {job->correction[v].x + factor * job->direction[v].x,
                               job->correction[v].y + factor * job->direction[v].y};
  const ice_vec2f residual = {job->residual[v].x - (float)factor * job->a_direction[v].x,
                              job->residual[v].y - (float)factor * job->a_direction[v].y};
  job->correction[v] = correction;
  job->residual[v] = residual;
  return ice_float_dot(residual, residual);
}

/* Once, before the first iteration. */
ICE_POINTWISE void ice_cg_restart(const ice_cg *job, ice_local once) {
  (void)once;
  job->numbers->r_z_before = 0;
}

/* Once, after each iteration. */
ICE_POINTWISE void ice_cg_end_iteration(const ice_cg *job, ice_local once) {
  (void)once;
  job->report->r_z = job->numbers->r_z_before = job->numbers->r_z;
  job->report->p_ap = job->numbers->p_ap;
}

/* The line search along Newton's correction. */
typedef struct {
  const ice_vec2 *from, *correction, *force;
  ice_vec2 *to;
  double length;
  const int32_t *constraint;
  const ice_vec2 *directions;
} ice_line;

ICE_POINTWISE void ice_move_along_line(const ice_line *job, ice_local v) {
  const ice_vec2 step = ice_free_part(job->correction[v], job->constraint[v], job->directions);
  const ice_vec2 to = {job->from[v].x + job->length * step.x,
                       job->from[v].y + job->length * step.y};
  job->to[v] = to;
}

/* It adds to a sum that sweeps leave alone, so that the host can wait for both at once. */
enum { ICE_SUM_SLOPE = 5 };
ICE_POINTWISE void ice_force_along_line(const ice_line *job, ice_local v, double *sums) {
  sums[ICE_SUM_SLOPE] +=
      job->force[v].x * job->correction[v].x + job->force[v].y * job->correction[v].y;
}

/* Power iteration for lambda_max, on a coarse level. */
typedef struct {
  float *x;
  ice_global first; /* the global index of this rank's first node */
} ice_power_iteration;

ICE_POINTWISE void ice_power_begin(const ice_power_iteration *job, ice_local row) {
  const uint64_t bits = ice_hash(1, job->first + row);
  const float x = (int16_t)bits, y = (int16_t)(bits >> 16);
  const ice_motion noise = {x * 0x1p-15F, y * 0x1p-15F, 0, 0};
  ice_motion_store(job->x, row, 3, noise);
}

/* A whole number, since sums of those are the same however the ranks group them. */
ICE_POINTWISE double ice_power_norm(const ice_power_iteration *job, ice_local row) {
  const ice_motion x = ice_motion_load(job->x, row, 3);
  return floor(fmin(0x1p20 * ice_motion_dot(x, x, 2), 0x1p36));
}

/* Collecting the items that other ranks need. */
typedef struct {
  const uint32_t *array;
  const ice_local *index;
  int words; /* in an item */
  uint32_t *packed;
} ice_halo_packing;

ICE_POINTWISE void ice_pack_word(const ice_halo_packing *job, ice_local i) {
  memcpy(&job->packed[i],
         &job->array[(int64_t)job->index[i / job->words] * job->words + i % job->words],
         sizeof *job->packed);
}

#endif
