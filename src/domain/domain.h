/* One rank's subdomain: the vertices that it owns, in the order of the Hilbert curve, every
 * triangle that touches them, and the other corners of those triangles, as ghosts.
 * partition/subdomain.h makes one. */
#ifndef ICE_DOMAIN_DOMAIN_H
#define ICE_DOMAIN_DOMAIN_H

#include "domain/stencil.h"
#include "mesh/mesh.h"

typedef struct {
  const ice_mesh *mesh;
  ice_global first;           /* the position along the curve of its first vertex */
  ice_local n_owned, n_nodes; /* the ghosts follow the owned vertices */
  ice_local n_faces;
  int grain;                     /* every rank's first position is a multiple of this */
  ice_global *node_id, *face_id; /* their numbers in the mesh; those of the faces ascend */
  ice_vec2 *position;            /* [m] */
  ice_local (*triangles)[3];     /* counter-clockwise */
  ice_groups corners;            /* at each owned vertex, as 3 * face + corner */
  ice_route halo;                /* sends the ghosts to their owners, who reply with values */
  ice_local *shared;             /* the owned vertex behind each item that `halo` receives */
  /* The same arrays where they were made. A GPU's spare it an upload, until they are claimed. */
  ice_stencil built;
} ice_domain;

void ice_domain_free(ice_domain *domain); /* accepts a zeroed domain */

/* Collective. Sets the ghosts of an array on the host to their owners' values. */
void ice_domain_update_ghosts(ice_domain *domain, void *node_values, size_t size);

/* Collective. From this rank's slab of an array to a new one over the domain's nodes or faces. */
void *ice_domain_read(const ice_domain *domain, ice_location location, const void *slab_values,
                      size_t size);

/* Collective. The reverse: takes over an array of the domain, and returns this rank's slab. A face
 * counts on the rank that owns its first corner. */
void *ice_domain_write(const ice_domain *domain, ice_location location, void *values, size_t size);

static inline ice_local ice_domain_count(const ice_domain *domain, ice_location location) {
  return location == ICE_AT_FACES ? domain->n_faces : domain->n_nodes;
}

static inline ice_element ice_domain_element(const ice_domain *domain, ice_local face) {
  const ice_local *node = domain->triangles[face];
  return (ice_element){face, {node[0], node[1], node[2]}};
}

/* The triangle of a member of `corners`, turned so that this corner comes first. */
static inline ice_element ice_domain_element_from_corner(const ice_domain *domain,
                                                         ice_local corner) {
  return ice_element_from_corner(domain->triangles[0], corner);
}

static inline ice_shape ice_domain_shape(const ice_domain *domain, ice_local face) {
  const ice_local *node = domain->triangles[face];
  return ice_triangle_shape(ice_vectors_at(domain->position, node[0], node[1], node[2]));
}

#endif
