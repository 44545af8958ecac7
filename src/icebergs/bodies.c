/* Each rank joins its own triangles into parts of bodies. Triangles on a border are known to
 * several ranks, which tells which parts belong together. Only the parts are shared out. */
#include "icebergs/bodies.h"

#include "base/union_find.h"

#include <math.h>

/* Gives each face its kind, and the first face of its part or ICE_NO_BODY. */
static ice_bodies find_parts(const ice_state *state) {
  const ice_system *system = &state->system;
  const ice_sheet *sheet = &state->sheet;
  const ice_local n_faces = state->domain.n_faces;
  const ice_sheet_job classes = {*sheet, ice_system_array(system, n_faces, 1)};
  ICE_EACH(system, classify_face, &classes, n_faces);
  ice_body_search job = {sheet->triangles, sheet->corner_start, sheet->corner,
                         .kinds = classes.array};
  job.parent = ice_system_array(system, n_faces, sizeof *job.parent);
  ICE_EACH(system, start_part, &job, n_faces);
  ICE_EACH(system, join_parts, &job, state->domain.n_owned);
  ICE_EACH(system, name_part, &job, n_faces);
  const ice_bodies bodies = {
      .of_face = ice_system_download(system, job.parent, n_faces, sizeof *job.parent),
      .kinds = ice_system_download(system, job.kinds, n_faces, 1)};
  ice_system_release(system, job.parent);
  ice_system_release(system, job.kinds);
  return bodies;
}

/* Renumbers the parts over all ranks, by their first triangles. Returns how many there are. Parts
 * that start with the same triangle become one, as they should. */
static ice_local number_parts(const ice_domain *domain, ice_local *part) {
  int64_t count = 0;
#pragma omp parallel for reduction(+ : count)
  for (ice_local f = 0; f < domain->n_faces; f++) count += part[f] == f;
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
  ice_state_need_stencil(state);
  ice_bodies bodies = find_parts(state);
  if (ice_system_finish(&state->system, NULL, &(ice_error){0})) /* the fault stays for the caller */
    for (ice_local f = 0; f < domain->n_faces; f++)
      bodies.of_face[f] = ICE_NO_BODY, bodies.kinds[f] = ICE_NOT_SOLID;
  bodies.count = number_parts(domain, bodies.of_face);
  if (domain->mesh->comm->size > 1) merge_parts(domain, &bodies);
  return bodies;
}

void ice_bodies_free(ice_bodies *bodies) {
  free(bodies->of_face);
  free(bodies->kinds);
}
