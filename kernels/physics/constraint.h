/* How a vertex may move. */
#ifndef ICE_PHYSICS_CONSTRAINT_H
#define ICE_PHYSICS_CONSTRAINT_H

#include "physics/field.h"

#include <math.h>

typedef enum {
  ICE_BC_VELOCITY,
  ICE_BC_FREE_SLIP,
  ICE_BC_FRONT,
  ICE_BC_STRESS_FREE
} ice_boundary_type;

/* A constraint from 0 up means that the vertex slides along that entry of a list of directions. */
enum { ICE_DIRICHLET = -2, ICE_FREE = -1, ICE_ALONG_X, ICE_ALONG_Y };

/* The part of a vector in which a vertex may move. */
ICE_POINTWISE ice_vec2 ice_free_part(ice_vec2 vector, int32_t constraint,
                                     const ice_vec2 *directions) {
  if (constraint == ICE_FREE) return vector;
  ice_vec2 along = {0, 0};
  if (constraint != ICE_DIRICHLET) along = directions[constraint];
  const double length = along.x * vector.x + along.y * vector.y;
  const ice_vec2 part = {along.x * length, along.y * length};
  return part;
}

typedef struct {
  int32_t constraint;
  ice_vec2 prescribed; /* the part of the velocity that is not free [m s^-1] */
} ice_vertex_constraint;

/* A field's fixed value at a vertex, or NaN. */
ICE_POINTWISE double ice_fixed_at(const ice_field *fixed, ice_local vertex) {
  return fixed->location == ICE_ABSENT ? NAN : ice_field_at(fixed, vertex);
}

/* `wall` is the constraint by walls alone; it is ICE_DIRICHLET if there is no ice. */
ICE_POINTWISE ice_vertex_constraint ice_constraint_at(const ice_field *fields, ice_local vertex,
                                                      int32_t wall, const ice_vec2 *directions) {
  const double vx = ice_fixed_at(&fields[ICE_FIELD_FIXED_VX], vertex),
               vy = ice_fixed_at(&fields[ICE_FIELD_FIXED_VY], vertex);
  ice_vertex_constraint c = {ICE_DIRICHLET, {isnan(vx) ? 0 : vx, isnan(vy) ? 0 : vy}};
  if (isnan(vx) && isnan(vy)) c.constraint = wall;
  if (wall == ICE_DIRICHLET || !isnan(vx) == !isnan(vy)) return c;

  /* One fixed component settles the speed along a wall, unless it points almost through it. */
  const double share = wall == ICE_FREE ? 0 : isnan(vy) ? directions[wall].x : directions[wall].y;
  if (fabs(share) < 0.1)
    c.constraint = isnan(vx) ? ICE_ALONG_X : ICE_ALONG_Y;
  else if (isnan(vy))
    c.prescribed.y = vx * directions[wall].y / share;
  else
    c.prescribed.x = vy * directions[wall].x / share;
  return c;
}

/* The velocity nearest to a guess that obeys a constraint. */
ICE_POINTWISE ice_vec2 ice_apply_constraint(ice_vertex_constraint c, ice_vec2 guess,
                                            const ice_vec2 *directions) {
  const ice_vec2 part = ice_free_part(guess, c.constraint, directions);
  const ice_vec2 velocity = {c.prescribed.x + part.x, c.prescribed.y + part.y};
  return velocity;
}

#endif
