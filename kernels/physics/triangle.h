/* The geometry of a linear triangle, and the rule that integrates over it. */
#ifndef ICE_PHYSICS_TRIANGLE_H
#define ICE_PHYSICS_TRIANGLE_H

#include "physics/field.h"

/* A vector at each corner: positions, velocities or forces. */
typedef struct {
  ice_corners x, y;
} ice_corner_vectors;

/* Initialisers of these, from a member of what three pointers point to. */
#define ICE_CORNERS(at, member)                                                                    \
  {                                                                                                \
    { (at)[0]->member, (at)[1]->member, (at)[2]->member }                                          \
  }
/* NOLINTBEGIN(bugprone-macro-parentheses): they cannot stand around a member's name */
#define ICE_CORNER_VECTORS(at, member)                                                             \
  { ICE_CORNERS(at, member.x), ICE_CORNERS(at, member.y) }
/* NOLINTEND(bugprone-macro-parentheses) */

/* The gradients of the three basis functions, times twice the area: no division is needed. */
typedef struct {
  ice_corner_vectors gradient; /* [m] */
  double twice_area;           /* negative if the corners run clockwise [m^2] */
} ice_shape;

ICE_POINTWISE ice_corner_vectors ice_vectors_at(const ice_vec2 *vectors, int a, int b, int c) {
  const ice_corner_vectors corners = {{{vectors[a].x, vectors[b].x, vectors[c].x}},
                                      {{vectors[a].y, vectors[b].y, vectors[c].y}}};
  return corners;
}

ICE_POINTWISE ice_corner_vectors ice_element_vectors(const ice_vec2 *vectors, ice_element element) {
  return ice_vectors_at(vectors, element.node[0], element.node[1], element.node[2]);
}

ICE_POINTWISE ice_vec2 ice_vector_at(ice_corner_vectors vectors, ice_corners point) {
  const ice_vec2 vector = {ice_interpolate(vectors.x, point), ice_interpolate(vectors.y, point)};
  return vector;
}

ICE_POINTWISE ice_shape ice_triangle_shape(ice_corner_vectors position) {
  ice_shape shape;
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    shape.gradient.x.at[i] = position.y.at[(i + 1) % 3] - position.y.at[(i + 2) % 3];
    shape.gradient.y.at[i] = position.x.at[(i + 2) % 3] - position.x.at[(i + 1) % 3];
  }
  shape.twice_area = shape.gradient.x.at[1] * shape.gradient.y.at[2] -
                     shape.gradient.x.at[2] * shape.gradient.y.at[1];
  return shape;
}

/* The way from one corner to another [m]. */
ICE_POINTWISE ice_vec2 ice_side_from(ice_shape shape, int from, int to) {
  const int third = 3 - from - to;
  const double sign = to == (from + 1) % 3 ? 1 : -1;
  const ice_vec2 side = {sign * shape.gradient.y.at[third], -sign * shape.gradient.x.at[third]};
  return side;
}

/* The gradient of a linear function, times twice the area. Differences come first, so that it is
 * exactly zero for a constant, however large. */
ICE_POINTWISE ice_vec2 ice_scaled_gradient(ice_shape shape, ice_corners value) {
  const double rise_1 = value.at[1] - value.at[0], rise_2 = value.at[2] - value.at[0];
  const ice_vec2 gradient = {shape.gradient.x.at[1] * rise_1 + shape.gradient.x.at[2] * rise_2,
                             shape.gradient.y.at[1] * rise_1 + shape.gradient.y.at[2] * rise_2};
  return gradient;
}

/* Point q of the three that stand for a third of a triangle each. The rule is exact for quadratics
 * but not for drag, where only this rule, ISSM's, gives ISSM's answers. */
ICE_POINTWISE ice_corners ice_quadrature_point(int q) {
  const ice_corners point = {
      {q == 0 ? 2.0 / 3 : 1.0 / 6, q == 1 ? 2.0 / 3 : 1.0 / 6, q == 2 ? 2.0 / 3 : 1.0 / 6}};
  return point;
}

#endif
