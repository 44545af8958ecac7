#include "icebergs/rigid_constraints.h"

#include "base/memory.h"

#include <omp.h>

/* Drag on one triangle is enough. Returns whether that leaves any body unsettled. */
static bool hold_by_drag(const ice_domain *domain, const ice_bodies *bodies,
                         ice_rigid_body *rigid) {
  int64_t *dragged = ice_alloc(bodies->count, sizeof *dragged);
#pragma omp parallel for schedule(dynamic, 16384)
  for (ice_local f = 0; f < domain->n_faces; f++)
    if (bodies->kinds[f] == ICE_SOLID_WITH_DRAG) ice_atomic_max(&dragged[bodies->of_face[f]], 1);
  ice_comm_max(domain->mesh->comm, dragged, bodies->count);
  bool any_left = false;
  for (ice_local body = 0; body < bodies->count; body++) {
    rigid[body].state = dragged[body] ? ICE_BODY_HELD : ICE_BODY_UNSETTLED;
    any_left |= !dragged[body];
  }
  free(dragged);
  return any_left;
}

static void frame_bodies(const ice_domain *domain, const ice_bodies *bodies,
                         ice_rigid_body *rigid) {
  const int64_t length = 4 * (int64_t)bodies->count; /* east, west, north and south for each */
  const int64_t stride = length + 8;                 /* the threads' rows are a cache line apart */
  const int n_threads = omp_get_max_threads();
  double *reach = ice_alloc(n_threads * stride, sizeof *reach);
#pragma omp parallel for
  for (int64_t i = 0; i < n_threads * stride; i++) reach[i] = -INFINITY;
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++) {
    const int64_t body = bodies->of_face[f], own = omp_get_thread_num() * stride + 4 * body;
    for (int corner = 0; corner < 3 && body != ICE_NO_BODY && !rigid[body].state; corner++) {
      const ice_vec2 at = domain->position[domain->triangles[f][corner]];
      const double ways[4] = {at.x, -at.x, at.y, -at.y};
      for (int i = 0; i < 4; i++)
        if (ways[i] > reach[own + i]) reach[own + i] = ways[i];
    }
  }
  for (int thread = 1; thread < n_threads; thread++)
    for (int64_t i = 0; i < length; i++) reach[i] = fmax(reach[i], reach[thread * stride + i]);
  ice_comm_max_real(domain->mesh->comm, reach, length);
  for (int64_t body = 0; body < bodies->count; body++) {
    const double *r = reach + 4 * body;
    if (rigid[body].state) continue;
    rigid[body].centre = (ice_vec2){(r[0] - r[1]) / 2, (r[2] - r[3]) / 2};
    rigid[body].size = hypot(r[0] + r[1], r[2] + r[3]);
  }
  free(reach);
}

/* The sheet's constraints, on the host. */
typedef struct {
  const ice_domain *domain;
  int32_t *constraint;
  ice_vec2 *directions;
} vertex_constraints;

/* An owned vertex of a body, where something may hold it. */
typedef struct {
  ice_local vertex, body;
} contact;

/* Lists each body at the vertex, if there is a constraint or several bodies, and if any of them is
 * unsettled. Counts only, without a list. */
static ice_local contacts_at(const vertex_constraints *given, const ice_bodies *bodies,
                             const ice_rigid_body *rigid, ice_local vertex, contact *list) {
  const ice_groups *corners = &given->domain->corners;
  const ice_local first = corners->start[vertex];
  ice_local count = 0;
  bool any_unsettled = false;
  for (ice_local k = first; k < corners->start[vertex + 1]; k++) {
    const ice_local body = bodies->of_face[corners->member[k] / 3];
    ice_local earliest = first;
    while (bodies->of_face[corners->member[earliest] / 3] != body) earliest++;
    if (body == ICE_NO_BODY || earliest < k) continue;
    if (list) list[count] = (contact){vertex, body};
    count++;
    any_unsettled |= !rigid[body].state;
  }
  return any_unsettled && (count > 1 || given->constraint[vertex] != ICE_FREE) ? count : 0;
}

static contact *list_contacts(const vertex_constraints *given, const ice_bodies *bodies,
                              const ice_rigid_body *rigid, ice_local *count) {
  const ice_local n_owned = given->domain->n_owned;
  ice_local *before = ice_alloc(n_owned + 1, sizeof *before);
#pragma omp parallel for
  for (ice_local v = 0; v < n_owned; v++) before[v] = contacts_at(given, bodies, rigid, v, NULL);
  *count = ice_prefix_sum(before, n_owned);
  contact *contacts = ice_alloc(*count, sizeof *contacts);
#pragma omp parallel for
  for (ice_local v = 0; v < n_owned; v++)
    if (before[v + 1] > before[v]) contacts_at(given, bodies, rigid, v, contacts + before[v]);
  free(before);
  return contacts;
}

/* A restraint that a body might take on. */
typedef struct {
  ice_restraint restraint;
  double novelty;
  int64_t order; /* settles a tie */
  ice_local body;
} offer;

static void keep_better(offer *best, offer other) {
  if (other.novelty > best->novelty ||
      (other.novelty == best->novelty && other.order < best->order))
    *best = other;
}

static void make_offers(const vertex_constraints *given, const ice_rigid_body *body, contact at,
                        offer *best) {
  const ice_domain *domain = given->domain;
  const int32_t constraint = given->constraint[at.vertex];
  if (body->state || constraint == ICE_FREE) return;
  const ice_vec2 along =
      constraint == ICE_DIRICHLET ? (ice_vec2){1, 0} : given->directions[constraint];
  const ice_vec2 barred[2] = {{-along.y, along.x}, along};
  for (int i = 0; i < (constraint == ICE_DIRICHLET ? 2 : 1); i++) {
    const ice_restraint restraint = ice_restraint_at(body, domain->position[at.vertex], barred[i]);
    keep_better(best, (offer){restraint, ice_restraint_novelty(body, restraint),
                              2 * domain->node_id[at.vertex] + i, at.body});
  }
}

/* Gives each body the newest of the restraints at its vertices. Three rounds of this find all that
 * they imply, and unlike a sum over them, a choice cannot depend on the ranks. */
static void add_newest(const vertex_constraints *given, const contact *contacts,
                       ice_local n_contacts, ice_rigid_body *rigid, ice_local n_bodies) {
  offer *best = ice_alloc(n_bodies, sizeof *best), *offers = ice_alloc(n_bodies, sizeof *offers);
  for (const contact *c = contacts; c < contacts + n_contacts; c++)
    make_offers(given, &rigid[c->body], *c, &best[c->body]);
  int64_t n_offers = 0;
  for (ice_local body = 0; body < n_bodies; body++)
    if (best[body].novelty > 0) offers[n_offers++] = best[body];
  offers = ice_comm_gather_lists(given->domain->mesh->comm, offers, &n_offers, sizeof *offers);
  for (int64_t i = 0; i < n_offers; i++) keep_better(&best[offers[i].body], offers[i]);
  for (ice_local body = 0; body < n_bodies; body++)
    if (best[body].novelty > 0) ice_restraint_add(&rigid[body], best[body].restraint);
  free(offers);
  free(best);
}

/* Each pair of bodies at each vertex, on every rank. */
static ice_hinge *gather_hinges(const ice_domain *domain, const contact *contacts,
                                ice_local n_contacts, int64_t *count) {
  const contact *end = contacts + n_contacts;
  *count = 0;
  for (const contact *a = contacts; a < end; a++)
    for (const contact *b = a + 1; b < end && b->vertex == a->vertex; b++) ++*count;
  ice_hinge *hinges = ice_alloc(*count, sizeof *hinges), *next = hinges;
  for (const contact *a = contacts; a < end; a++)
    for (const contact *b = a + 1; b < end && b->vertex == a->vertex; b++)
      *next++ =
          (ice_hinge){domain->position[a->vertex], {a->body, b->body}, domain->node_id[a->vertex]};
  return ice_comm_gather_lists(domain->mesh->comm, hinges, count, sizeof *hinges);
}

/* Gives the unsettled bodies the restraints of their vertices, and returns the hinges. */
static ice_hinge *restrain(const ice_state *state, const ice_bodies *bodies, ice_rigid_body *rigid,
                           int64_t *n_hinges) {
  const ice_domain *domain = &state->domain;
  const vertex_constraints given = {domain,
                                    ice_system_download(&state->system, state->sheet.constraint,
                                                        domain->n_owned, sizeof(int32_t)),
                                    ice_system_download(&state->system, state->sheet.directions,
                                                        state->n_directions, sizeof(ice_vec2))};
  frame_bodies(domain, bodies, rigid);
  ice_local n_contacts = 0;
  contact *contacts = list_contacts(&given, bodies, rigid, &n_contacts);
  for (int round = 0; round < 3; round++)
    add_newest(&given, contacts, n_contacts, rigid, bodies->count);
  ice_hinge *hinges = gather_hinges(domain, contacts, n_contacts, n_hinges);
  free(contacts);
  free(given.constraint);
  free(given.directions);
  return hinges;
}

ice_rigid_body *ice_rigid_constraints_settle(const ice_state *state, const ice_bodies *bodies) {
  ice_rigid_body *rigid = ice_alloc(bodies->count, sizeof *rigid);
  if (!hold_by_drag(&state->domain, bodies, rigid)) return rigid;
  int64_t n_hinges = 0;
  ice_hinge *hinges = restrain(state, bodies, rigid, &n_hinges);
  ice_linkage_settle(rigid, bodies->count, hinges, (ice_local)n_hinges);
  free(hinges);
  return rigid;
}

ice_rigid_body *ice_rigid_constraints_without_drag(const ice_state *state,
                                                   const ice_bodies *bodies) {
  ice_rigid_body *rigid = ice_alloc(bodies->count, sizeof *rigid);
  int64_t n_hinges = 0;
  ice_hinge *hinges = restrain(state, bodies, rigid, &n_hinges);
  for (const ice_hinge *hinge = hinges; hinge < hinges + n_hinges; hinge++)
    for (int end = 0; end < 2; end++) ice_rigid_body_pin(&rigid[hinge->body[end]], hinge->at);
  free(hinges);
  return rigid;
}
