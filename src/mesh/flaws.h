/* The loops that look for triangles without area, and for those that are listed twice. */
#ifndef ICE_MESH_FLAWS_H
#define ICE_MESH_FLAWS_H

#include "base/atomic.h"
#include "base/hash.h"
#include "base/sort.h"
#include "physics/triangle.h"

typedef struct {
  ice_local count;
  int64_t *from_end; /* of the first item with a flaw; 0 if there is none */
  const ice_global
      *triangles; /* for areas, NULL if the coordinates have been gathered at corners */
  const double *x, *y;
  ice_keyed *keyed;       /* each triangle as its lowest vertex, and a hash of the other two */
  const ice_local *start; /* of each vertex's among the `hashes` */
  int64_t *hashes;
} ice_flaw_search;

/* An area that is within rounding of the coordinates cannot be told from none. */
ICE_POINTWISE void ice_find_flat_triangle(const ice_flaw_search *job, ice_local f) {
  ice_corner_vectors at;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    const int64_t corner = 3 * (int64_t)f + i, v = job->triangles ? job->triangles[corner] : corner;
    at.x.at[i] = job->x[v];
    at.y.at[i] = job->y[v];
  }
  const ice_shape shape = ice_triangle_shape(at);
  double rounding = 0;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    rounding +=
        fabs(at.x.at[i] * shape.gradient.x.at[i]) + fabs(at.y.at[i] * shape.gradient.y.at[i]);
  if (!(fabs(shape.twice_area) > 1e-15 * rounding)) ice_atomic_max(job->from_end, job->count - f);
}

ICE_POINTWISE void ice_key_triangle(const ice_flaw_search *job, ice_local f) {
  const ice_global *corner = job->triangles + 3 * (int64_t)f;
  const ice_global lowest = ice_min(corner[0], ice_min(corner[1], corner[2]));
  const ice_global highest = ice_max(corner[0], ice_max(corner[1], corner[2]));
  const ice_global sum = corner[0] + corner[1] + corner[2];
  const ice_keyed keyed = {(uint64_t)lowest, (int64_t)ice_hash(ice_hash(0, highest), sum)};
  job->keyed[f] = keyed;
}

ICE_POINTWISE void ice_find_repeat(const ice_flaw_search *job, ice_local v) {
  const ice_local count = job->start[v + 1] - job->start[v];
  if (ice_sort_few_unique(job->hashes + job->start[v], count) < count)
    ice_atomic_max(job->from_end, job->count - v);
}

#endif
