/* How a vertex may move. */
#ifndef ICE_PHYSICS_FREEDOM_H
#define ICE_PHYSICS_FREEDOM_H

#include "base/types.h"

/* A freedom from 0 up means that the vertex slides along that entry of a list of directions. */
enum { ICE_HELD = -2, ICE_FREE = -1, ICE_ALONG_X, ICE_ALONG_Y };

/* The part of a vector in which a vertex may move. */
ICE_POINTWISE ice_vec2 ice_free_part(ice_vec2 vector, int32_t freedom, const ice_vec2 *directions) {
  if (freedom == ICE_FREE) return vector;
  ice_vec2 along = {0, 0};
  if (freedom != ICE_HELD) along = directions[freedom];
  const double length = along.x * vector.x + along.y * vector.y;
  const ice_vec2 part = {along.x * length, along.y * length};
  return part;
}

#endif
