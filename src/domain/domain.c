#include "domain/domain.h"

#include "base/memory.h"

#include <string.h>

void ice_domain_free(ice_domain *domain) {
  free(domain->node_id);
  free(domain->face_id);
  free(domain->position);
  free(domain->triangles);
  ice_groups_free(&domain->corners);
  ice_route_free(&domain->halo);
  free(domain->shared);
  *domain = (ice_domain){0};
}

void ice_domain_update_ghosts(ice_domain *domain, void *node_values, size_t size) {
  if (domain->mesh->comm->size == 1) return;
  char *values = node_values, *packed = ice_alloc(domain->halo.n_received, size);
  for (int64_t i = 0; i < domain->halo.n_received; i++)
    memcpy(packed + i * size, values + domain->shared[i] * size, size);
  ice_exchange(domain->mesh->comm, packed, domain->halo.received_before,
               values + domain->n_owned * size, domain->halo.sent_before, size);
  free(packed);
}

void *ice_domain_read(const ice_domain *domain, ice_location location, const void *slab_values,
                      size_t size) {
  const bool faces = location == ICE_AT_FACES;
  ice_selection selection = ice_selection_create(
      domain->mesh->comm, ice_mesh_slab(domain->mesh, location),
      faces ? domain->face_id : domain->node_id, faces ? domain->n_faces : domain->n_nodes);
  void *values = ice_selection_read(&selection, slab_values, size);
  ice_selection_free(&selection);
  return values;
}

/* Moves the values of the faces that count on this rank to the front, and lists those faces. */
static ice_local keep_own_faces(const ice_domain *domain, char *values, size_t size,
                                ice_global *ids) {
  ice_local kept = 0;
  for (ice_local f = 0; f < domain->n_faces; f++) {
    if (domain->triangles[f][0] >= domain->n_owned) continue;
    memmove(values + kept * size, values + f * size, size);
    ids[kept++] = domain->face_id[f];
  }
  return kept;
}

void *ice_domain_write(const ice_domain *domain, ice_location location, void *values, size_t size) {
  const ice_comm *comm = domain->mesh->comm;
  const bool faces = location == ICE_AT_FACES;
  if (faces && comm->size == 1) return values;

  ice_global *own_faces = faces ? ice_alloc(domain->n_faces, sizeof *own_faces) : NULL;
  const ice_local count = faces ? keep_own_faces(domain, values, size, own_faces) : domain->n_owned;
  const ice_slab slab = ice_mesh_slab(domain->mesh, location);
  ice_selection selection =
      ice_selection_create(comm, slab, faces ? own_faces : domain->node_id, count);
  void *slab_values = ice_alloc(slab.count, size);
  ice_selection_write(&selection, values, size, slab_values);
  ice_selection_free(&selection);
  free(own_faces);
  return slab_values;
}
