#include "domain/domain.h"

#include "base/memory.h"
#include "domain/order.h"

#include <string.h>

static bool owns(const ice_domain *domain, ice_global position) {
  return position >= domain->first && position < domain->first + domain->n_owned;
}

/* Tells each rank which vertices it owns. connect_ghosts() adds the others. */
static void receive_vertices(ice_domain *domain, const ice_global *first,
                             const ice_global *position) {
  const ice_slab nodes = domain->mesh->nodes;
  ice_keyed *placed = ice_alloc(nodes.count, sizeof *placed);
#pragma omp parallel for
  for (ice_global v = 0; v < nodes.count; v++)
    placed[v] = (ice_keyed){(uint64_t)position[v], nodes.first + v};
  ice_route route = ice_route_create(domain->mesh->comm, first, position, 1, nodes.count);
  placed = ice_route_send(&route, placed, sizeof *placed);
  ice_route_free(&route);

  domain->node_id = ice_alloc(domain->n_owned, sizeof *domain->node_id);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++)
    domain->node_id[placed[v].key - domain->first] = placed[v].value;
  free(placed);
}

/* A triangle by the positions of its corners along the curve. */
typedef struct {
  ice_global position[3];
} placed_triangle;

/* Lists each triangle once for every rank that owns a corner of it. Counts only, without lists. */
static int64_t address_triangles(const ice_mesh *mesh, const ice_global *first,
                                 const placed_triangle *triangles, ice_global *address,
                                 ice_global *face) {
  int64_t count = 0;
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    int64_t owner[3];
    for (int i = 0; i < 3; i++) {
      owner[i] = ice_sorted_place(first, mesh->comm->size, triangles[f].position[i] + 1);
      if ((i > 0 && owner[i] == owner[0]) || (i > 1 && owner[i] == owner[1])) continue;
      if (address) {
        address[count] = triangles[f].position[i];
        face[count] = mesh->faces.first + f;
      }
      count++;
    }
  }
  return count;
}

/* Takes over the triangles of the slab, and returns those of the domain. */
static placed_triangle *receive_triangles(ice_domain *domain, const ice_global *first,
                                          placed_triangle *triangles) {
  const ice_mesh *mesh = domain->mesh;
  if (mesh->comm->size == 1) {
    domain->n_faces = (ice_local)mesh->faces.count;
    domain->face_id = ice_alloc(domain->n_faces, sizeof *domain->face_id);
#pragma omp parallel for
    for (ice_local f = 0; f < domain->n_faces; f++) domain->face_id[f] = f;
    return triangles;
  }

  const int64_t count = address_triangles(mesh, first, triangles, NULL, NULL);
  ice_global *address = ice_alloc(count, sizeof *address), *face = ice_alloc(count, sizeof *face);
  address_triangles(mesh, first, triangles, address, face);
  ice_route route = ice_route_create(mesh->comm, first, address, 1, count);
  free(address);
  placed_triangle *sent = ice_alloc(count, sizeof *sent);
  for (int64_t i = 0; i < count; i++) sent[i] = triangles[face[i] - mesh->faces.first];
  free(triangles);

  domain->n_faces = (ice_local)route.n_received;
  domain->face_id = ice_route_send(&route, face, sizeof *face);
  sent = ice_route_send(&route, sent, sizeof *sent);
  ice_route_free(&route);
  return sent;
}

/* The positions of the ghosts, ascending, which also groups them by owner. */
static ice_global *list_ghosts(ice_domain *domain, const placed_triangle *triangles) {
  const ice_global *corner = triangles->position;
  const int64_t n_corners = 3 * (int64_t)domain->n_faces;
  int64_t count = 0;
#pragma omp parallel for reduction(+ : count)
  for (int64_t c = 0; c < n_corners; c++) count += !owns(domain, corner[c]);
  ice_global *ghosts = ice_alloc(count, sizeof *ghosts);
  for (int64_t c = 0, listed = 0; listed < count; c++)
    if (!owns(domain, corner[c])) ghosts[listed++] = corner[c];
  domain->n_nodes = domain->n_owned + (ice_local)ice_sort_unique(ghosts, count);
  return ghosts;
}

static void number_corners(ice_domain *domain, const placed_triangle *triangles,
                           const ice_global *ghosts) {
  const ice_local n_ghosts = domain->n_nodes - domain->n_owned;
  domain->triangles = ice_alloc(domain->n_faces, sizeof *domain->triangles);
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    for (int i = 0; i < 3; i++) {
      const ice_global position = triangles[f].position[i];
      domain->triangles[f][i] =
          (ice_local)(owns(domain, position)
                          ? position - domain->first
                          : domain->n_owned + ice_sorted_place(ghosts, n_ghosts, position));
    }
}

/* Takes over `ghosts`. */
static void connect_ghosts(ice_domain *domain, const ice_global *first, ice_global *ghosts) {
  domain->halo =
      ice_route_create(domain->mesh->comm, first, ghosts, 1, domain->n_nodes - domain->n_owned);
  ice_global *asked = ice_route_send(&domain->halo, ghosts, sizeof *ghosts);
  domain->shared = ice_alloc(domain->halo.n_received, sizeof *domain->shared);
  for (int64_t i = 0; i < domain->halo.n_received; i++)
    domain->shared[i] = (ice_local)(asked[i] - domain->first);
  free(asked);

  domain->node_id = ice_resize(domain->node_id, domain->n_nodes, sizeof *domain->node_id);
  ice_domain_update_ghosts(domain, domain->node_id, sizeof *domain->node_id);
}

static void place_and_orient(ice_domain *domain) {
  double *x = ice_domain_read(domain, ICE_AT_NODES, domain->mesh->x, sizeof *x);
  double *y = ice_domain_read(domain, ICE_AT_NODES, domain->mesh->y, sizeof *y);
  domain->position = ice_alloc(domain->n_nodes, sizeof *domain->position);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_nodes; v++) domain->position[v] = (ice_vec2){x[v], y[v]};
  free(x);
  free(y);

#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++) {
    if (ice_domain_shape(domain, f).twice_area > 0) continue;
    const ice_local second = domain->triangles[f][1];
    domain->triangles[f][1] = domain->triangles[f][2];
    domain->triangles[f][2] = second;
  }
}

void ice_domain_create(ice_domain *domain, const ice_mesh *mesh, int tile_size) {
  const int rank = mesh->comm->rank;
  ice_global *position = ice_curve_positions(mesh);
  ice_global *first = ice_partition(mesh, position, tile_size);
  *domain = (ice_domain){.mesh = mesh,
                         .grain = tile_size,
                         .first = first[rank],
                         .n_owned = (ice_local)(first[rank + 1] - first[rank])};
  receive_vertices(domain, first, position);

  placed_triangle *triangles = ice_mesh_at_corners(mesh, position, sizeof *position);
  free(position);
  triangles = receive_triangles(domain, first, triangles);

  ice_global *ghosts = list_ghosts(domain, triangles);
  number_corners(domain, triangles, ghosts);
  free(triangles);
  connect_ghosts(domain, first, ghosts);
  free(first);

  place_and_orient(domain);
  domain->corners = ice_groups_make(domain->triangles[0], 3 * domain->n_faces, domain->n_owned);
}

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
