#include "partition/subdomain.h"

#include "partition/order.h"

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

static void connect_ghosts(ice_domain *domain, const ice_global *first, const ice_global *ghosts) {
  const ice_local n_ghosts = domain->n_nodes - domain->n_owned;
  domain->halo = ice_route_create(domain->mesh->comm, first, ghosts, 1, n_ghosts);
  ice_global *asked = ice_route_send(&domain->halo, ice_duplicate(ghosts, n_ghosts, sizeof *ghosts),
                                     sizeof *ghosts);
  domain->shared = ice_alloc(domain->halo.n_received, sizeof *domain->shared);
  for (int64_t i = 0; i < domain->halo.n_received; i++)
    domain->shared[i] = (ice_local)(asked[i] - domain->first);
  free(asked);

  domain->node_id = ice_resize(domain->node_id, domain->n_nodes, sizeof *domain->node_id);
  ice_domain_update_ghosts(domain, domain->node_id, sizeof *domain->node_id);
}

/* Fills in the positions and the triangles of the stencil, and gives back the job's inputs. */
static void number(ice_domain *domain, const ice_system *builder, ice_numbering job) {
  domain->built.position = ice_system_array(builder, domain->n_nodes, sizeof(ice_vec2));
  domain->built.triangles = ice_system_array(builder, domain->n_faces, sizeof(ice_local[3]));
  job.stencil = domain->built;
  ICE_EACH(builder, place_vertex, &job, domain->n_nodes);
  ICE_EACH(builder, number_triangle, &job, domain->n_faces);
  const void *borrowed[] = {job.x, job.y, job.corners, job.ghosts};
  for (int i = 0; i < ICE_COUNT(borrowed); i++) ice_system_give_back(builder, borrowed[i]);
}

/* A rank that is alone owns everything, and keeps the faces in the order of the mesh. */
static void number_alone(ice_domain *domain, const ice_system *builder, ice_curve curve) {
  const ice_mesh *mesh = domain->mesh;
  domain->n_owned = domain->n_nodes = (ice_local)mesh->nodes.count;
  domain->n_faces = (ice_local)mesh->faces.count;
  domain->halo = ice_route_create(mesh->comm, NULL, NULL, 1, 0);
  domain->face_id = ice_alloc(domain->n_faces, sizeof *domain->face_id);
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++) domain->face_id[f] = f;

  domain->built.node_id = ice_system_array(builder, domain->n_nodes, sizeof(ice_global));
  const ice_numbering job = {domain->built, curve.position, curve.x, curve.y,
                             .corners = ice_system_borrow(builder, mesh->triangles, domain->n_faces,
                                                          sizeof *mesh->triangles)};
  ICE_EACH(builder, name_vertex, &job, domain->n_nodes);
  number(domain, builder, job);
  ice_system_release(builder, curve.position);
  domain->node_id =
      ice_builder_show(builder, domain->built.node_id, domain->n_nodes, sizeof(ice_global));
}

/* Takes over the position along the curve of each vertex of the slab, which is on the host. */
static void number_share(ice_domain *domain, const ice_system *builder, ice_global *position) {
  const ice_mesh *mesh = domain->mesh;
  ice_global *first = ice_partition(mesh, position, domain->grain);
  domain->first = first[mesh->comm->rank];
  domain->n_owned = (ice_local)(first[mesh->comm->rank + 1] - domain->first);
  receive_vertices(domain, first, position);

  placed_triangle *triangles = ice_mesh_at_corners(mesh, position, sizeof *position);
  free(position);
  triangles = receive_triangles(domain, first, triangles);
  ice_global *ghosts = list_ghosts(domain, triangles);
  connect_ghosts(domain, first, ghosts);
  free(first);

  double *x = ice_domain_read(domain, ICE_AT_NODES, mesh->x, sizeof *x);
  double *y = ice_domain_read(domain, ICE_AT_NODES, mesh->y, sizeof *y);
  const ice_local n_ghosts = domain->n_nodes - domain->n_owned;
  number(domain, builder,
         (ice_numbering){
             .x = ice_system_borrow(builder, x, domain->n_nodes, sizeof *x),
             .y = ice_system_borrow(builder, y, domain->n_nodes, sizeof *y),
             .corners = ice_system_borrow(builder, triangles, domain->n_faces, sizeof *triangles),
             .first = domain->first,
             .n_owned = domain->n_owned,
             .n_ghosts = n_ghosts,
             .ghosts = ice_system_borrow(builder, ghosts, n_ghosts, sizeof *ghosts)});
  free(y);
  free(x);
  free(ghosts);
  free(triangles);
}

static void show_stencil(ice_domain *domain, const ice_system *builder) {
  const ice_stencil *built = &domain->built;
  domain->position = ice_builder_show(builder, built->position, domain->n_nodes, sizeof(ice_vec2));
  domain->triangles =
      ice_builder_show(builder, built->triangles, domain->n_faces, sizeof *domain->triangles);
  domain->corners.start =
      ice_builder_show(builder, built->corners.start, domain->n_owned + 1, sizeof(ice_local));
  domain->corners.member = ice_builder_show(
      builder, built->corners.member, domain->corners.start[domain->n_owned], sizeof(ice_local));
}

ice_status ice_domain_create(ice_domain *domain, const ice_system *builder, const ice_mesh *mesh,
                             int tile_size, ice_error *err) {
  *domain = (ice_domain){.mesh = mesh, .grain = tile_size};
  const ice_curve curve = ice_curve_create(builder, mesh);
  ice_builder_trim(builder);
  if (mesh->comm->size == 1) {
    number_alone(domain, builder, curve);
  } else {
    ice_system_give_back(builder, curve.x);
    ice_system_give_back(builder, curve.y);
    if (ice_system_finish(builder, NULL, err)) {
      free(curve.position);
      return err->status;
    }
    number_share(domain, builder, curve.position);
  }
  ICE_EACH(builder, orient_triangle, &domain->built, domain->n_faces);
  ice_builder_trim(builder);
  domain->built.corners = builder->backend->group(builder->queue, domain->built.triangles,
                                                  3 * domain->n_faces, domain->n_owned);
  show_stencil(domain, builder);
  return ice_system_finish(builder, NULL, err);
}

ice_status ice_domain_check_overlaps(const ice_domain *domain, const ice_system *builder,
                                     const char *source, ice_error *err) {
  const ice_overlap_search job = {domain->built, domain->n_owned,
                                  ice_builder_begin_search(builder)};
  ICE_EACH(builder, find_overlap, &job, domain->n_owned);
  const ice_local bad = ice_builder_end_search(builder, job.from_end, domain->n_owned);
  const ice_stencil on_host = {.triangles = domain->triangles[0], .corners = domain->corners};
  if (bad < domain->n_owned)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: two triangles overlap along the edge from vertex %" PRId64 " to %" PRId64
             " (counting from 0), at x = %g, y = %g; look there for a wrong index or a misplaced "
             "vertex",
             source, domain->node_id[bad], domain->node_id[ice_overlap_from(&on_host, bad)],
             domain->position[bad].x, domain->position[bad].y);
  return ice_agree(domain->mesh->comm, err);
}
