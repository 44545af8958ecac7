/* The upper-bound theorem of limit analysis, for the rigid motions of each body. Reweighted least
 * squares (Weiszfeld's iteration) seeks the motion that the bed resists least. */
#include "stressbalance/coulomb_limit.h"

#include "base/memory.h"
#include "icebergs/rigid_constraints.h"

enum { MOST_ROUNDS = 30 };

/* Of each owned vertex that is of a body which nothing holds. Where bodies meet they are pinned, so
 * it does not matter which of them a vertex counts for. */
static ice_local body_at(const ice_domain *domain, const ice_bodies *bodies,
                         const ice_rigid_body *rigid, ice_local v) {
  ice_local found = ICE_NO_BODY;
  for (ice_local k = domain->corners.start[v]; k < domain->corners.start[v + 1]; k++) {
    const ice_local body = bodies->of_face[domain->corners.member[k] / 3];
    if (body != ICE_NO_BODY && !rigid[body].state) found = body;
  }
  return found;
}

/* The most drag that the bed can put on each owned vertex [N]. */
static double *find_capacities(const ice_state *state) {
  const ice_system *system = &state->system;
  const ice_local count = state->domain.n_owned;
  const ice_sheet_job job = {state->sheet, ice_system_array(system, count, sizeof(double))};
  ICE_EACH(system, find_bed_capacity, &job, count);
  double *capacities = ice_system_download(system, job.array, count, sizeof *capacities);
  ice_system_release(system, job.array);
  return capacities;
}

/* Sums over a body, in the three numbers of its motion. */
typedef struct {
  double load[3], resistance[3][3];
  double dissipation; /* by the bed at its limit, under the motion that is being tried */
} body_sums;

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void add_vertex(body_sums *sums, const ice_rigid_body *body, const double motion[3],
                       ice_vec2 position, ice_vec2 load, double capacity) {
  const ice_restraint x = ice_restraint_at(body, position, (ice_vec2){1, 0});
  const ice_restraint y = ice_restraint_at(body, position, (ice_vec2){0, 1});
  const double speed = hypot(dot(x.weight, motion), dot(y.weight, motion));
  const double weight = capacity / fmax(speed, 1e-6); /* motions have length 1, or at first 0 */
  sums->dissipation += capacity * speed;
  for (int i = 0; i < 3; i++) {
    sums->load[i] += load.x * x.weight[i] + load.y * y.weight[i];
    for (int j = 0; j < 3; j++)
      sums->resistance[i][j] += weight * (x.weight[i] * x.weight[j] + y.weight[i] * y.weight[j]);
  }
}

static void sum_over_ranks(const ice_comm *comm, body_sums *sums, ice_local n_bodies) {
  const int64_t count = n_bodies * (int64_t)(sizeof *sums / sizeof(double));
  double *all = ice_alloc(count * comm->size, sizeof *all), *total = (double *)sums;
  ice_comm_gather(comm, sums, n_bodies * sizeof *sums, all);
  memset(sums, 0, n_bodies * sizeof *sums);
  for (int64_t i = 0; i < count * comm->size; i++) total[i % count] += all[i];
  free(all);
}

/* Solves resistance x motion = load among the motions that the restraints allow, in a basis of
 * those that is orthogonal under the resistance. Leaves the motion with length 1, or 0. */
static void improve(const ice_rigid_body *body, const body_sums *sums, double motion[3]) {
  ice_rigid_body whole = *body;
  for (int axis = 0; axis < 3; axis++)
    ice_restraint_add(&whole, (ice_restraint){{axis == 0, axis == 1, axis == 2}});
  double response[3][3];
  memset(motion, 0, sizeof(double[3]));
  for (int k = body->n_restraints; k < 3; k++) {
    double *way = whole.restraints[k].weight;
    for (int j = body->n_restraints; j < k; j++) {
      const double *earlier = whole.restraints[j].weight;
      const double overlap = dot(way, response[j]) / dot(earlier, response[j]);
      for (int i = 0; i < 3; i++) way[i] -= overlap * earlier[i];
    }
    for (int i = 0; i < 3; i++) response[k][i] = dot(sums->resistance[i], way);
    const double amount = dot(way, sums->load) / dot(way, response[k]);
    for (int i = 0; i < 3; i++) motion[i] += amount * way[i];
  }
  const double length = sqrt(dot(motion, motion));
  for (int i = 0; i < 3; i++) motion[i] = length > 0 && isfinite(length) ? motion[i] / length : 0;
}

ice_weakest_body ice_coulomb_limit_find(ice_state *state) {
  const ice_domain *domain = &state->domain;
  ice_bodies bodies = ice_bodies_find(state);
  ice_rigid_body *rigid = ice_rigid_constraints_without_drag(state, &bodies);
  double *capacities = find_capacities(state);
  ice_vec2 *load =
      ice_system_download(&state->system, state->sheet.load, domain->n_owned, sizeof *load);
  double(*motions)[3] = ice_alloc(bodies.count, sizeof *motions);

  ice_weakest_body weakest = {.share_borne = INFINITY};
  for (int round = 0, n_turning = 1; round < MOST_ROUNDS && n_turning; round++) {
    n_turning = 0;
    body_sums *sums = ice_alloc(bodies.count, sizeof *sums);
    for (ice_local v = 0; v < domain->n_owned; v++) {
      const ice_local body = body_at(domain, &bodies, rigid, v);
      if (body != ICE_NO_BODY)
        add_vertex(&sums[body], &rigid[body], motions[body], domain->position[v], load[v],
                   capacities[v]);
    }
    sum_over_ranks(domain->mesh->comm, sums, bodies.count);
    for (ice_local body = 0; body < bodies.count; body++) {
      const double work = dot(sums[body].load, motions[body]);
      if (work > 0 && sums[body].dissipation / work < weakest.share_borne)
        weakest = (ice_weakest_body){sums[body].dissipation / work, rigid[body].centre};
      const double before[3] = {motions[body][0], motions[body][1], motions[body][2]};
      improve(&rigid[body], &sums[body], motions[body]);
      n_turning += dot(before, motions[body]) < (1 - 1e-9) * dot(motions[body], motions[body]);
    }
    free(sums);
  }
  free(motions);
  free(load);
  free(capacities);
  free(rigid);
  ice_bodies_free(&bodies);
  return weakest;
}
