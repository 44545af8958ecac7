/* The loops that number a rank's vertices and triangles, once the curve has been shared out. */
#ifndef ICE_DOMAIN_STENCIL_H
#define ICE_DOMAIN_STENCIL_H

#include "base/atomic.h"
#include "base/sort.h"
#include "physics/triangle.h"

/* The large arrays of an ice_domain, as loops see them. */
typedef struct {
  ice_global *node_id;
  ice_vec2 *position;
  ice_local *triangles;
  ice_groups corners;
} ice_stencil;

/* A rank that is alone reads the mesh itself, and finds its way there through `along_curve`. Any
 * other has been sent its vertices in their order, and its corners as positions along the curve. */
typedef struct {
  ice_stencil stencil;
  const ice_global *along_curve; /* for each vertex of the mesh; or NULL */
  const double *x, *y;           /* [m] */
  const ice_global *corners;
  ice_global first;
  ice_local n_owned, n_ghosts;
  const ice_global *ghosts; /* their positions along the curve, ascending */
} ice_numbering;

ICE_POINTWISE void ice_name_vertex(const ice_numbering *job, ice_local id) {
  job->stencil.node_id[job->along_curve[id]] = id;
}

ICE_POINTWISE void ice_place_vertex(const ice_numbering *job, ice_local v) {
  const ice_global at = job->along_curve ? job->stencil.node_id[v] : v;
  const ice_vec2 position = {job->x[at], job->y[at]};
  job->stencil.position[v] = position;
}

ICE_POINTWISE ice_local ice_vertex_at_corner(const ice_numbering *job, int64_t corner) {
  const ice_global at = job->corners[corner];
  if (job->along_curve) return (ice_local)job->along_curve[at];
  if (at >= job->first && at < job->first + job->n_owned) return (ice_local)(at - job->first);
  return job->n_owned + (ice_local)ice_sorted_place(job->ghosts, job->n_ghosts, at);
}

ICE_POINTWISE void ice_number_triangle(const ice_numbering *job, ice_local f) {
  for (int64_t corner = 3 * (int64_t)f; corner < 3 * (int64_t)f + 3; corner++)
    job->stencil.triangles[corner] = ice_vertex_at_corner(job, corner);
}

ICE_POINTWISE void ice_orient_triangle(const ice_stencil *job, ice_local f) {
  ice_local *node = job->triangles + 3 * (int64_t)f;
  const ice_local second = node[1];
  if (ice_triangle_shape(ice_vectors_at(job->position, node[0], second, node[2])).twice_area > 0)
    return;
  node[1] = node[2];
  node[2] = second;
}

ICE_POINTWISE ice_local ice_vertex_after(const ice_stencil *stencil, ice_local k) {
  return ice_element_from_corner(stencil->triangles, stencil->corners.member[k]).node[1];
}

/* All run counter-clockwise, so two triangles that go on from a vertex to the same other one lie on
 * one side of that edge. Returns the other vertex, or -1. */
ICE_POINTWISE ice_local ice_overlap_from(const ice_stencil *stencil, ice_local v) {
  const ice_local end = stencil->corners.start[v + 1];
  for (ice_local a = stencil->corners.start[v]; a < end; a++) {
    const ice_local next = ice_vertex_after(stencil, a);
    for (ice_local b = a + 1; b < end; b++)
      if (ice_vertex_after(stencil, b) == next) return next;
  }
  return -1;
}

typedef struct {
  ice_stencil stencil;
  ice_local n_owned;
  int64_t *from_end; /* of the first vertex with an overlap; 0 if there is none */
} ice_overlap_search;

ICE_POINTWISE void ice_find_overlap(const ice_overlap_search *job, ice_local v) {
  if (ice_overlap_from(&job->stencil, v) >= 0) ice_atomic_max(job->from_end, job->n_owned - v);
}

#endif
