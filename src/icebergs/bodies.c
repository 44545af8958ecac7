/* Each rank joins its own triangles into parts of bodies. Triangles on a border are known to
 * several ranks, which tells which parts belong together. Only the parts are shared out. */
#include "icebergs/bodies.h"

#include "base/union_find.h"

#include <math.h>

/* Two counter-clockwise triangles share a side if it leaves a vertex in one and arrives there in
 * the other. The side's lower end sees to that, since ghosts come after the owned vertices. */
static void join_around(const ice_domain *domain, ice_local vertex, const ice_local *body,
                        ice_local *parent) {
  const ice_local *first = domain->corners.member + domain->corners.start[vertex];
  const ice_local *end = domain->corners.member + domain->corners.start[vertex + 1];
  for (const ice_local *out = first; out < end; out++) {
    const ice_element leaving = ice_domain_element_from_corner(domain, *out);
    if (leaving.node[1] < vertex || body[leaving.face] == ICE_NO_BODY) continue;
    ice_local across = leaving.face; /* if the side is on the edge of the mesh */
    for (const ice_local *in = first; in < end; in++) {
      const ice_element arriving = ice_domain_element_from_corner(domain, *in);
      across = arriving.node[2] == leaving.node[1] ? arriving.face : across;
    }
    if (body[across] != ICE_NO_BODY) ice_union_find_join(parent, leaving.face, across);
  }
}

/* Sets `part` to the first face of each face's part, or ICE_NO_BODY. Returns how many there are. */
static int64_t find_parts(const ice_domain *domain, const uint8_t *kinds, ice_local *part) {
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    part[f] = kinds[f] == ICE_NOT_SOLID ? ICE_NO_BODY : f;
  ice_local *parent = ice_union_find_create(domain->n_faces);
#pragma omp parallel for schedule(dynamic, 16384)
  for (ice_local v = 0; v < domain->n_owned; v++) join_around(domain, v, part, parent);

  int64_t count = 0;
#pragma omp parallel for reduction(+ : count)
  for (ice_local f = 0; f < domain->n_faces; f++) {
    if (part[f] != ICE_NO_BODY) part[f] = ice_union_find_root(parent, f);
    count += part[f] == f;
  }
  free(parent);
  return count;
}

/* Renumbers the parts over all ranks, by their first triangles. Returns how many there are. Parts
 * that start with the same triangle become one, as they should. */
static ice_local number_parts(const ice_domain *domain, ice_local *part, int64_t count) {
  ice_global *firsts = ice_alloc(count, sizeof *firsts);
  int64_t listed = 0;
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    if (part[f] == f) firsts[__atomic_fetch_add(&listed, 1, __ATOMIC_RELAXED)] = domain->face_id[f];
  firsts = ice_comm_gather_lists(domain->mesh->comm, firsts, &count, sizeof *firsts);
  count = ice_sort_unique(firsts, count);
#pragma omp parallel
  {
    ice_local last = ICE_NO_BODY, number = ICE_NO_BODY; /* neighbours mostly share a part */
#pragma omp for
    for (ice_local f = 0; f < domain->n_faces; f++) {
      if (part[f] == ICE_NO_BODY) continue;
      if (part[f] != last)
        number = (ice_local)ice_sorted_place(firsts, count, domain->face_id[last = part[f]]);
      part[f] = number;
    }
  }
  free(firsts);
  return (ice_local)count;
}

static bool is_shared(const ice_domain *domain, const ice_local *part, ice_local face) {
  const ice_local *node = domain->triangles[face];
  return part[face] != ICE_NO_BODY &&
         ice_max(node[0], ice_max(node[1], node[2])) >= domain->n_owned;
}

/* The pairs of parts that have a triangle in common, as a * n_parts + b, on every rank. */
static int64_t *find_overlaps(const ice_domain *domain, const ice_local *part, int64_t n_parts,
                              int64_t *count) {
  const ice_mesh *mesh = domain->mesh;
  int64_t n_shared = 0;
#pragma omp parallel for reduction(+ : n_shared)
  for (ice_local f = 0; f < domain->n_faces; f++) n_shared += is_shared(domain, part, f);
  ice_keyed *shared = ice_alloc(n_shared, sizeof *shared);
  for (ice_local f = 0, listed = 0; listed < n_shared; f++)
    if (is_shared(domain, part, f))
      shared[listed++] = (ice_keyed){(uint64_t)domain->face_id[f], part[f]};
  ice_route route =
      ice_route_to_slabs(mesh->comm, mesh->faces.total, (const ice_global *)shared, 2, n_shared);
  shared = ice_route_send(&route, shared, sizeof *shared);
  ice_sort_keyed(shared, route.n_received, 1 + ilogb((double)mesh->faces.total));

  int64_t *pairs = ice_alloc(route.n_received, sizeof *pairs);
  *count = 0;
  for (int64_t i = 1; i < route.n_received; i++)
    if (shared[i].key == shared[i - 1].key)
      pairs[(*count)++] = shared[i].value * n_parts + shared[i - 1].value;
  free(shared);
  ice_route_free(&route);
  *count = ice_sort_unique(pairs, *count);
  return ice_comm_gather_lists(mesh->comm, pairs, count, sizeof *pairs);
}

/* Turns the numbers of parts into those of bodies. */
static void merge_parts(const ice_domain *domain, ice_bodies *bodies) {
  const ice_local n_parts = bodies->count;
  int64_t n_pairs = 0;
  int64_t *pairs = find_overlaps(domain, bodies->of_face, n_parts, &n_pairs);
  ice_local *parent = ice_union_find_create(n_parts), *body = ice_alloc(n_parts, sizeof *body);
  for (int64_t i = 0; i < n_pairs; i++)
    ice_union_find_join(parent, (ice_local)(pairs[i] / n_parts), (ice_local)(pairs[i] % n_parts));
  bodies->count = 0;
  for (ice_local part = 0; part < n_parts; part++)
    body[part] = parent[part] == part ? bodies->count++ : body[parent[part]];
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    if (bodies->of_face[f] != ICE_NO_BODY) bodies->of_face[f] = body[bodies->of_face[f]];
  free(body);
  free(parent);
  free(pairs);
}

ice_bodies ice_bodies_find(ice_state *state) {
  const ice_domain *domain = &state->domain;
  const ice_system *system = &state->system;
  ice_state_need_stencil(state);
  const ice_sheet_job job = {state->sheet, ice_system_array(system, domain->n_faces, 1)};
  ICE_EACH(system, classify_face, &job, domain->n_faces);
  ice_bodies bodies = {.of_face = ice_alloc(domain->n_faces, sizeof *bodies.of_face),
                       .kinds = ice_system_download(system, job.array, domain->n_faces, 1)};
  ice_system_release(system, job.array);
  bodies.count =
      number_parts(domain, bodies.of_face, find_parts(domain, bodies.kinds, bodies.of_face));
  if (domain->mesh->comm->size > 1) merge_parts(domain, &bodies);
  return bodies;
}

void ice_bodies_free(ice_bodies *bodies) {
  free(bodies->of_face);
  free(bodies->kinds);
}
