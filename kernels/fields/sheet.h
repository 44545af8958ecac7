/* The ice sheet as loops see it: the mesh, the fields, and what follows from them. Each vertex
 * stands for a cell, made of a third of each of its triangles. */
#ifndef ICE_FIELDS_SHEET_H
#define ICE_FIELDS_SHEET_H

#include "base/atomic.h"
#include "physics/constraint.h"
#include "physics/element.h"

/* What a side of a triangle is. A corner has these flags for its side to the next corner, and
 * shifted by ICE_SIDE_BITS, for its side to the last. */
enum {
  ICE_SIDE_FRONT = 1, /* it bears the pressure of the ice and the sea */
  ICE_SIDE_OPEN = 2,  /* it ends the extent, and is no wall */
  ICE_SIDE_BITS = 4
};

/* What loops tell the host. Each only ever rises, so that ranks can take the highest. */
typedef struct {
  int64_t inverse_step;      /* the bits of the inverse of the longest stable time step [s^-1] */
  int64_t may_have_icebergs; /* ice has changed in a way that could have set some loose */
  int64_t invalid;           /* see ice_value_check */
  int64_t needs_friction;    /* ice is grounded, though the friction law lacks a field */
} ice_signals;

/* What held an owned vertex at the last update. See fields/icebergs.h. */
typedef struct {
  int32_t n_icy; /* triangles */
  uint8_t holds;
  bool needs_anchor;
} ice_support;

/* Arrays are the back end's. Faces and vertices are those of the domain. */
typedef struct {
  /* All that the stress balance reads. */
  ice_glacier glacier;
  const ice_vec2 *position, *directions; /* see physics/constraint.h */
  ice_vec2 *load;                        /* on each owned vertex [N] */
  int32_t *constraint;                   /* of each vertex */
  ice_vec2 *velocity;                    /* [m s^-1] */
  ice_local n_owned;

  /* The rules by which the geometry and the ice mask follow from the fields. */
  double thinnest; /* that makes a triangle icy; see ice_thinnest_flowing() [m] */
  bool grounding_line_moves, bed_moves;
  bool lacks_friction;    /* which a problem may, as long as all its ice floats */
  bool front_at_levelset; /* alone, as in ISSM, and not at the edge of the mesh too */

  /* The stencil: what only updates and transport need. */
  const ice_local *triangles;
  const ice_local *corner_start, *corner; /* those at each owned vertex, as 3 * face + corner */
  uint8_t *sides;                         /* for each of those corners */
  bool *in_extent;                        /* for each face, whether the level set allows ice */
  int32_t *is_pinch;      /* for each vertex, whether parts of the extent only touch there */
  const int32_t *walls;   /* for each vertex, the constraint by walls alone; NULL if none */
  ice_support *supports;  /* for each owned vertex */
  int32_t *anchorage;     /* for each vertex; see fields/icebergs.h */
  const bool *is_iceberg; /* for each face, while icebergs are removed; or else NULL */
  ice_signals *signals;
} ice_sheet;

/* A loop over the sheet that fills or changes an array of its own. */
typedef struct {
  ice_sheet sheet;
  void *array;
} ice_sheet_job;

ICE_POINTWISE ice_element ice_sheet_element(const ice_sheet *sheet, ice_local face) {
  return ice_element_from_corner(sheet->triangles, 3 * face);
}

/* The triangle of an entry of `corner`, turned so that this corner comes first. */
ICE_POINTWISE ice_element ice_element_from(const ice_sheet *sheet, ice_local k) {
  return ice_element_from_corner(sheet->triangles, sheet->corner[k]);
}

ICE_POINTWISE ice_shape ice_sheet_shape(const ice_sheet *sheet, ice_element element) {
  return ice_triangle_shape(ice_element_vectors(sheet->position, element));
}

/* The flags of the side from the first corner of entry `k` to corner `other`. */
ICE_POINTWISE int ice_side_to(const uint8_t *sides, ice_local k, int other) {
  return sides[k] >> (other - 1) * ICE_SIDE_BITS & ((1 << ICE_SIDE_BITS) - 1);
}

ICE_POINTWISE int32_t ice_wall_at(const ice_sheet *sheet, ice_local vertex) {
  return sheet->walls ? sheet->walls[vertex] : (int32_t)ICE_FREE;
}

ICE_POINTWISE double ice_sheet_at(const ice_sheet *sheet, ice_field_id id, ice_local vertex) {
  return ice_field_at(&sheet->glacier.fields[id], vertex);
}

ICE_POINTWISE double *ice_sheet_values(const ice_sheet *sheet, ice_field_id id) {
  return sheet->glacier.fields[id].values;
}

ICE_POINTWISE void ice_clear_signals(const ice_sheet *sheet, ice_local i) {
  ((int64_t *)sheet->signals)[i] = 0;
}

/* Of the part of an owned vertex's cell that lies in the extent [m^2]. */
ICE_POINTWISE double ice_cell_area(const ice_sheet *sheet, ice_local v) {
  double area = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if (sheet->in_extent[element.face]) area += ice_sheet_shape(sheet, element).twice_area / 6;
  }
  return area;
}

#endif
