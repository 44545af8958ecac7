/* The work on whole vectors, a row at a time. A function that returns a value is summed. */
#ifndef ICE_ALGEBRA_VECTORS_H
#define ICE_ALGEBRA_VECTORS_H

#include "algebra/block.h"
#include "base/hash.h"
#include "physics/constraint.h"

#include <math.h>
#include <string.h>

/* What the host learns of an iteration of CG. */
typedef struct {
  double r_z, p_ap, length;
} ice_cg_report;

/* With z the preconditioned residual, and q the product of A with the last direction: */
enum { ICE_SUM_R_Z, ICE_SUM_Z_AZ, ICE_SUM_Z_Q, ICE_CG_SUMS };

/* The numbers of CG, which stay on the processor. */
typedef struct {
  double sums[ICE_CG_SUMS];
  double p_ap;         /* 0 before the first iteration */
  double kept, length; /* of the last direction in the new one, and of the step along that */
} ice_cg_numbers;

/* Preconditioned CG. The cycle leaves the residual of its answer, and so A z, from which A p
 * follows without another product, and with one reduction (Chronopoulos and Gear 1989, J. Comput.
 * Appl. Math. 25, 153). What lies in the space of velocities is smooth, and has double precision.
 */
typedef struct {
  ice_vec2 *correction;
  ice_vec2 *direction;               /* p; at first, the right-hand side [N] */
  double factor;                     /* which scales that */
  ice_vec2f *residual, *a_direction; /* r and A p */
  ice_vec2f *x, *change;             /* z is their sum */
  const ice_vec2f *left_over;        /* r - A z */
  ice_cg_numbers *numbers;
  ice_cg_report *report;
} ice_cg;

ICE_POINTWISE double ice_float_dot(ice_vec2f a, ice_vec2f b) {
  return (double)a.x * b.x + (double)a.y * b.y;
}

ICE_POINTWISE void ice_cg_begin(const ice_cg *job, ice_local v) {
  const ice_vec2 none = {0, 0};
  const ice_vec2f zero = {0, 0};
  const ice_vec2f residual = {(float)(job->factor * job->direction[v].x),
                              (float)(job->factor * job->direction[v].y)};
  job->correction[v] = none;
  job->residual[v] = residual;
  job->a_direction[v] = zero;
}

ICE_POINTWISE ice_vec2 ice_cg_z(const ice_cg *job, ice_local v) {
  const ice_vec2f x = job->x[v], change = job->change[v];
  const ice_vec2 z = {(double)x.x + change.x, (double)x.y + change.y};
  return z;
}

ICE_POINTWISE ice_vec2f ice_cg_az(const ice_cg *job, ice_local v) {
  const ice_vec2f r = job->residual[v], left = job->left_over[v], az = {r.x - left.x, r.y - left.y};
  return az;
}

ICE_POINTWISE void ice_cg_project(const ice_cg *job, ice_local v, double *sums) {
  const ice_vec2 z = ice_cg_z(job, v);
  const ice_vec2f r = job->residual[v], az = ice_cg_az(job, v), q = job->a_direction[v];
  sums[ICE_SUM_R_Z] += z.x * r.x + z.y * r.y;
  sums[ICE_SUM_Z_AZ] += z.x * az.x + z.y * az.y;
  sums[ICE_SUM_Z_Q] += z.x * q.x + z.y * q.y;
}

/* Once, to forget the last direction. */
ICE_POINTWISE void ice_cg_restart(const ice_cg *job, ice_local once) {
  (void)once;
  job->numbers->p_ap = 0;
}

ICE_POINTWISE double ice_cg_kept(const ice_cg_numbers *n) {
  return n->p_ap == 0 ? 0 : -n->sums[ICE_SUM_Z_Q] / n->p_ap;
}

/* Puts the new direction in the place of z, so that a pass can multiply it by A. */
ICE_POINTWISE void ice_cg_fold(const ice_cg *job, ice_local v) {
  const double kept = ice_cg_kept(job->numbers);
  const ice_vec2 z = ice_cg_z(job, v), last = job->direction[v];
  const ice_vec2f p = {(float)(z.x + kept * last.x), (float)(z.y + kept * last.y)}, zero = {0, 0};
  job->x[v] = p;
  job->change[v] = job->a_direction[v] = zero;
}

/* Once in each iteration. Rounding can make the matrix of a stiff, barely held plate look singular.
 * The first direction is still one of descent, so it is better than none. */
ICE_POINTWISE void ice_cg_choose_step(const ice_cg *job, ice_local once) {
  (void)once;
  ice_cg_numbers *n = job->numbers;
  const bool is_first = n->p_ap == 0;
  const double r_z = n->sums[ICE_SUM_R_Z];
  n->kept = ice_cg_kept(n);
  n->p_ap = n->sums[ICE_SUM_Z_AZ] + n->kept * n->sums[ICE_SUM_Z_Q];
  n->length = !(r_z > 0) ? 0 : n->p_ap > 0 ? r_z / n->p_ap : is_first;
  const ice_cg_report report = {r_z, n->p_ap, n->length};
  *job->report = report;
}

/* Returns the square of the new residual. */
ICE_POINTWISE double ice_cg_take_step(const ice_cg *job, ice_local v) {
  const double kept = job->numbers->kept, length = job->numbers->length;
  const ice_vec2f before = job->residual[v];
  if (length == 0) return ice_float_dot(before, before);
  const ice_vec2 z = ice_cg_z(job, v), last = job->direction[v], so_far = job->correction[v];
  const ice_vec2f az = ice_cg_az(job, v), last_q = job->a_direction[v];
  const ice_vec2 p = {z.x + kept * last.x, z.y + kept * last.y};
  const ice_vec2f q = {az.x + (float)kept * last_q.x, az.y + (float)kept * last_q.y};
  const ice_vec2 correction = {so_far.x + length * p.x, so_far.y + length * p.y};
  const ice_vec2f residual = {before.x - (float)length * q.x, before.y - (float)length * q.y};
  job->direction[v] = p;
  job->a_direction[v] = q;
  job->correction[v] = correction;
  job->residual[v] = residual;
  return ice_float_dot(residual, residual);
}

/* The line search along Newton's correction. */
typedef struct {
  const ice_vec2 *from, *correction;
  ice_vec2 *force, *to;
  double length;
  const int32_t *constraint;
  const ice_vec2 *directions;
} ice_line;

/* The force is cleared, since a sweep leaves it alone in tiles that have no ice. */
ICE_POINTWISE void ice_move_along_line(const ice_line *job, ice_local v) {
  const ice_vec2 step = ice_free_part(job->correction[v], job->constraint[v], job->directions);
  const ice_vec2 to = {job->from[v].x + job->length * step.x,
                       job->from[v].y + job->length * step.y};
  const ice_vec2 none = {0, 0};
  job->to[v] = to;
  job->force[v] = none;
}

/* It adds to sums that sweeps leave alone, so that the host can wait for both at once. */
enum { ICE_SUM_SLOPE = 5, ICE_SUM_CORRECTION, ICE_SUM_VELOCITY, ICE_LINE_SUMS };
ICE_POINTWISE void ice_force_along_line(const ice_line *job, ice_local v, double *sums) {
  const ice_vec2 step = ice_free_part(job->correction[v], job->constraint[v], job->directions),
                 u = job->from[v];
  sums[ICE_SUM_SLOPE] += job->force[v].x * step.x + job->force[v].y * step.y;
  sums[ICE_SUM_CORRECTION] += step.x * step.x + step.y * step.y;
  sums[ICE_SUM_VELOCITY] += u.x * u.x + u.y * u.y;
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
