/* The loops that join a rank's solid triangles into parts of rigid bodies, across their sides. */
#ifndef ICE_FIELDS_BODIES_H
#define ICE_FIELDS_BODIES_H

#include "base/union_find.h"
#include "fields/icebergs.h"

enum { ICE_NO_BODY = -1 };

typedef struct {
  const ice_local *triangles, *corner_start, *corner; /* the sheet's */
  const uint8_t *kinds;                               /* from ice_classify_face() */
  ice_local *parent; /* of each face; in the end, the first face of its part, or ICE_NO_BODY */
} ice_body_search;

ICE_POINTWISE void ice_start_part(const ice_body_search *job, ice_local f) { job->parent[f] = f; }

/* Two counter-clockwise triangles share a side if it leaves a vertex in one and arrives there in
 * the other. The side's lower end sees to that, since ghosts come after the owned vertices. */
ICE_POINTWISE void ice_join_parts(const ice_body_search *job, ice_local vertex) {
  const ice_local *first = job->corner + job->corner_start[vertex];
  const ice_local *end = job->corner + job->corner_start[vertex + 1];
  for (const ice_local *out = first; out < end; out++) {
    const ice_element leaving = ice_element_from_corner(job->triangles, *out);
    if (leaving.node[1] < vertex || job->kinds[leaving.face] == ICE_NOT_SOLID) continue;
    ice_local across = leaving.face; /* if the side is on the edge of the mesh */
    for (const ice_local *in = first; in < end; in++) {
      const ice_element arriving = ice_element_from_corner(job->triangles, *in);
      across = arriving.node[2] == leaving.node[1] ? arriving.face : across;
    }
    if (job->kinds[across] != ICE_NOT_SOLID) ice_union_find_join(job->parent, leaving.face, across);
  }
}

/* Each writes only its own entry: halving a path could undo another's. */
ICE_POINTWISE void ice_name_part(const ice_body_search *job, ice_local f) {
  ice_local root = f;
  for (ice_local above; (above = ice_atomic_load(&job->parent[root])) != root;) root = above;
  ice_atomic_store(&job->parent[f], job->kinds[f] == ICE_NOT_SOLID ? (ice_local)ICE_NO_BODY : root);
}

#endif
