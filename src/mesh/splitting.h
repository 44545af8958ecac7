/* The loops that split each triangle in four, and give the midpoints their values.
 *
 * A rank that is alone reads the values of other vertices through their numbers. Any other has had
 * them gathered, in the order in which it needs them, and has NULL for those numbers. */
#ifndef ICE_MESH_SPLITTING_H
#define ICE_MESH_SPLITTING_H

#include "mesh/sides.h"
#include "physics/glacier.h"

/* What a triangle tells its edges. */
enum {
  ICE_SPLIT_EXISTS = 1,
  ICE_SPLIT_HAS_ICE = 2,
  ICE_SPLIT_FIXES_X = 4, /* at all of its corners, like the next two */
  ICE_SPLIT_FIXES_Y = 8,
  ICE_SPLIT_FIXES_THICKNESS = 16
};

typedef struct {
  ice_field fields[ICE_FIELDS];
  uint8_t *of_node, *of_face;
  const ice_global *triangles;
} ice_marking;

ICE_POINTWISE int ice_mark_if_fixed(const ice_field *fixed, ice_local v, int mark) {
  return fixed->location != ICE_ABSENT && !isnan(ice_field_at(fixed, v)) ? mark : 0;
}

ICE_POINTWISE void ice_mark_vertex(const ice_marking *job, ice_local v) {
  const ice_field *fields = job->fields;
  job->of_node[v] =
      ICE_SPLIT_EXISTS | (ice_node_is_within_front(fields, v) ? ICE_SPLIT_HAS_ICE : 0) |
      ice_mark_if_fixed(&fields[ICE_FIELD_FIXED_VX], v, ICE_SPLIT_FIXES_X) |
      ice_mark_if_fixed(&fields[ICE_FIELD_FIXED_VY], v, ICE_SPLIT_FIXES_Y) |
      ice_mark_if_fixed(&fields[ICE_FIELD_FIXED_THICKNESS], v, ICE_SPLIT_FIXES_THICKNESS);
}

ICE_POINTWISE void ice_mark_triangle(const ice_marking *job, ice_local f) {
  int on_all = ~0, on_any = 0;
  for (int64_t corner = 3 * (int64_t)f; corner < 3 * (int64_t)f + 3; corner++) {
    const int marks = job->of_node[job->triangles ? job->triangles[corner] : corner];
    on_all &= marks;
    on_any |= marks;
  }
  job->of_face[f] = (uint8_t)(on_all | (on_any & ICE_SPLIT_HAS_ICE));
}

typedef struct {
  const ice_global *triangles, *edge_of_side;
  ice_global first_midpoint;
  ice_global *children;
} ice_splitting;

ICE_POINTWISE void ice_split_triangle(const ice_splitting *job, ice_local f) {
  ice_global opposite[3], *children = job->children + 12 * (int64_t)f;
  ICE_UNROLL
  for (int i = 0; i < 3; i++)
    opposite[i] = job->first_midpoint + job->edge_of_side[3 * (int64_t)f + i];
  ICE_UNROLL
  for (int64_t i = 0; i < 3; i++) {
    children[3 * i] = job->triangles[3 * (int64_t)f + i];
    children[3 * i + 1] = opposite[(i + 2) % 3];
    children[3 * i + 2] = opposite[(i + 1) % 3];
    children[9 + i] = opposite[i];
  }
}

typedef enum {
  ICE_MIDPOINT_LINEAR,
  ICE_MIDPOINT_BY_ROOT,
  ICE_MIDPOINT_LEVELSET,
  ICE_MIDPOINT_SHARP_LEVELSET,
  ICE_MIDPOINT_FIXED_X,
  ICE_MIDPOINT_FIXED_Y,
  ICE_MIDPOINT_FIXED_THICKNESS
} ice_midpoint_rule;

typedef struct {
  const double *coarse;
  double *added; /* at the midpoints, or on the children */
  ice_midpoint_rule rule;
  const ice_local *low;
  const ice_global *high; /* without it, `added` holds the values there */
  const ice_edge_marks *marks;
} ice_halving;

/* An edge that joins two fixed vertices across the interior must not pin the ice between them. */
ICE_POINTWISE double ice_fixed_midpoint(double mean, ice_edge_marks marks, int fixes) {
  const bool on_mesh_edge = !(marks.on_two & ICE_SPLIT_EXISTS);
  const bool on_ice_edge =
      (marks.on_any & ICE_SPLIT_HAS_ICE) && !(marks.on_two & ICE_SPLIT_HAS_ICE);
  return on_mesh_edge || on_ice_edge || (marks.on_any & fixes) ? mean : NAN;
}

ICE_POINTWISE double ice_midpoint_value(ice_midpoint_rule rule, double a, double b,
                                        ice_edge_marks marks) {
  const double mean = 0.5 * (a + b);
  const bool is_within_ice = marks.on_two & ICE_SPLIT_HAS_ICE;
  switch (rule) {
  case ICE_MIDPOINT_BY_ROOT: return a == b ? a : 0.5 * (mean + sqrt(a * b));
  case ICE_MIDPOINT_LEVELSET: /* an edge between two front vertices must not open a hole */
    if (a >= 0 && b >= 0 && is_within_ice) return mean > 0 ? -mean : -1;
    return mean;
  case ICE_MIDPOINT_SHARP_LEVELSET: return a == 0 && b == 0 && is_within_ice ? -1 : mean;
  case ICE_MIDPOINT_FIXED_X: return ice_fixed_midpoint(mean, marks, ICE_SPLIT_FIXES_X);
  case ICE_MIDPOINT_FIXED_Y: return ice_fixed_midpoint(mean, marks, ICE_SPLIT_FIXES_Y);
  case ICE_MIDPOINT_FIXED_THICKNESS:
    return ice_fixed_midpoint(mean, marks, ICE_SPLIT_FIXES_THICKNESS);
  default: return mean;
  }
}

ICE_POINTWISE void ice_halve_edge(const ice_halving *job, ice_local e) {
  const double high = job->high ? job->coarse[job->high[e]] : job->added[e];
  job->added[e] = ice_midpoint_value(job->rule, job->coarse[job->low[e]], high, job->marks[e]);
}

ICE_POINTWISE void ice_inherit_value(const ice_halving *job, ice_local child) {
  job->added[child] = job->coarse[child / 4];
}

#endif
