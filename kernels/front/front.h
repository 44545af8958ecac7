/* A sharp front, which docs/fronts.md explains. A level set places it, and a conserved volume says
 * how much ice is behind it. The corners of the triangles that it cuts are its rim.
 *
 * Every loop gathers from one ring of neighbours and writes what no other vertex reads, so that
 * neither their order nor the number of ranks can matter. */
#ifndef ICE_FRONT_FRONT_H
#define ICE_FRONT_FRONT_H

#include "physics/calving.h"
#include "physics/tangent.h"
#include "transport/survey.h"

/* How fast a front retreats [m s^-1]. */
typedef struct {
  double total, melt; /* through the ice */
  double retreat;     /* over the bed; NaN off the front, or if an expression gave no valid rate */
} ice_ablation;

ICE_POINTWISE ice_ablation ice_ablation_add(ice_ablation sum, double weight, ice_ablation term) {
  sum.total += weight * term.total;
  sum.melt += weight * term.melt;
  sum.retreat += weight * term.retreat;
  return sum;
}

ICE_POINTWISE ice_ablation ice_ablation_mean(ice_ablation sum, double weight) {
  const ice_ablation none = {0, 0, NAN}, zero = {0, 0, 0};
  return weight > 0 ? ice_ablation_add(zero, 1 / weight, sum) : none;
}

/* Means over the triangles at a vertex. */
typedef struct {
  ice_vec2 normal;        /* of the front; shorter than 1 where that bends */
  ice_tensor strain_rate; /* [s^-1] */
  double tension;         /* the greatest deviatoric stress [Pa] */
} ice_rim_vertex;

/* Arrays are the back end's, and are for each vertex unless they say otherwise. */
typedef struct {
  ice_transport transport;    /* a copy, with the sheet as it is */
  ice_ablation *ablation;     /* for each face that the front cuts */
  ice_ablation *rim_ablation; /* its means */
  ice_rim_vertex *means;
  bool *is_placed;  /* for each owned vertex, whether its level is not just a distance */
  double *departed; /* the level set before a step or a cut; at a start, its sign */
  double *scratch[2];
  int32_t *reach; /* how far calving spreads, as the sheet's `water` */

  const double *from; /* what a loop reads, */
  double *to;         /* and writes */

  bool has_rate;         /* of calving or frontal melt */
  bool rate_jumps;       /* perhaps, at some thickness */
  bool applies_criteria; /* in a cut; or else only open water is taken from the ice */
  bool obeys_thickness;  /* at a start: the level set yields where the two disagree */
  bool is_new;           /* at a start: no step has made the level set and the thickness fit */
} ice_front;

ICE_POINTWISE double *ice_levelset_of(const ice_sheet *sheet) {
  return ice_sheet_values(sheet, ICE_FIELD_ICE_LEVELSET);
}

ICE_POINTWISE double ice_distance(ice_vec2 a, ice_vec2 b) { return hypot(b.x - a.x, b.y - a.y); }

/* The longest side at an owned vertex [m]. */
ICE_POINTWISE double ice_spacing_at(const ice_sheet *sheet, ice_local v) {
  double longest = 0;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++)
      longest =
          fmax(longest, ice_distance(sheet->position[v],
                                     sheet->position[ice_element_from(sheet, k).node[other]]));
  return longest;
}

/* Whether the zero contour of a level set cuts a triangle at an owned vertex. */
ICE_POINTWISE bool ice_is_beside_contour(const ice_sheet *sheet, const double *level, ice_local v) {
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
    const ice_element element = ice_element_from(sheet, k);
    if ((level[element.node[1]] < 0) != (level[v] < 0) ||
        (level[element.node[2]] < 0) != (level[v] < 0))
      return true;
  }
  return false;
}

/* The front in a triangle, as one of its corners sees it. */
typedef struct {
  bool exists; /* a bare coast has a contour too, but no front */
  ice_segment segment;
  double weight; /* in the means of the first corner: its share of the length, and never 0 [m] */
} ice_front_piece;

ICE_POINTWISE ice_front_piece ice_front_in(const ice_sheet *sheet, const double *level,
                                           ice_element element) {
  ice_front_piece piece = {false, {{{0, 0, 0}}, 0}, 0};
  const ice_cut cut = ice_contour_cut(ice_node_corners(level, element));
  if (!cut.is_cut || !ice_element_has_ice(&sheet->glacier, element)) return piece;
  const ice_corner_vectors position = ice_element_vectors(sheet->position, element);
  const double tiny = 1e-9, size = sqrt(ice_triangle_shape(position).twice_area);
  piece.exists = true;
  piece.segment = ice_cut_segment(cut, position);
  piece.weight = (piece.segment.length + tiny * size) * (piece.segment.middle.at[0] + tiny);
  return piece;
}

/* For a vertex that must be on one side of the front, and may be as near to it as it likes [m]. */
ICE_POINTWISE double ice_hair(const ice_sheet *sheet, ice_local v) {
  return 0.001 * ice_spacing_at(sheet, v);
}

/* Whether a prescribed velocity brings ice in at an owned vertex behind the front. */
ICE_POINTWISE bool ice_is_fed(const ice_sheet *sheet, ice_local v) {
  if (!ice_lies(sheet, v, ICE_ON_OPEN_EDGE) || ice_lies(sheet, v, ICE_ON_FRONT_EDGE) ||
      ice_levelset_of(sheet)[v] >= 0 || ice_is_bare(sheet, v) ||
      sheet->constraint[v] == ice_wall_at(sheet, v))
    return false;
  for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++)
    for (int other = 1; other < 3; other++) {
      const ice_vec2 normal =
          ice_outer_edge(ice_sheet_shape(sheet, ice_element_from(sheet, k)), other).normal;
      if (ice_side_to(sheet->sides, k, other) & ICE_SIDE_OPEN &&
          ice_steep_inflow(sheet->velocity[v], normal) > 0)
        return true;
    }
  return false;
}

/* Land keeps ice that thins to nothing, and an inflow always has some. */
ICE_POINTWISE bool ice_can_calve(const ice_sheet *sheet, ice_local v) {
  return ice_water_depth(sheet, v) > 0 && !ice_lies(sheet, v, ICE_ON_INLET) &&
         !ice_is_fed(sheet, v);
}

/* A front that calves stays just inside the mesh, so that it can retreat from its edge. */
ICE_POINTWISE bool ice_stays_beyond_front(const ice_front *front, ice_local v) {
  const ice_sheet *sheet = &front->transport.sheet;
  return front->has_rate && ice_lies(sheet, v, ICE_ON_FRONT_EDGE) && ice_can_calve(sheet, v);
}

/* What a law knows of a point in a triangle. */
ICE_POINTWISE ice_calving_point ice_calving_point_at(const ice_front *front, ice_element element,
                                                     ice_corners point) {
  const ice_sheet *sheet = &front->transport.sheet;
  const ice_glacier *glacier = &sheet->glacier;
  ice_tensor rate = {0, 0, 0};
  double tension = 0, depth = 0;
  for (int i = 0; i < 3; i++) {
    const ice_rim_vertex *means = &front->means[element.node[i]];
    rate = ice_tensor_blend(1, rate, point.at[i], means->strain_rate);
    tension += point.at[i] * means->tension;
    depth += point.at[i] * ice_water_depth(sheet, element.node[i]);
  }
  const ice_vec2 u = ice_vector_at(ice_element_vectors(sheet->velocity, element), point);
  const ice_calving_point ice = {
      hypot(u.x, u.y),
      ice_glacier_at(glacier, ICE_FIELD_THICKNESS, element, point),
      depth,
      ice_glacier_at(glacier, ICE_FIELD_GLEN_HARDNESS, element, point),
      ice_field_at(&glacier->fields[ICE_FIELD_GLEN_EXPONENT], element.face),
      fmax(ice_principal_value(rate, 1), 0.0),
      fmax(ice_principal_value(rate, -1), 0.0),
      fmax(tension, 0.0),
      ice_glacier_at(glacier, ICE_FIELD_OCEAN_LEVELSET, element, point) < 0,
      glacier,
      element,
      point};
  return ice;
}

#endif
