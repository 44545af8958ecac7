#include "state/equations.h"

#include "base/memory.h"
#include "physics/load.h"
#include "setup/fields.h"
#include "state/boundary_edges.h"

/* Fields that only set-up reads would waste a GPU's memory. */
static bool sweeps_read(const ice_physics *physics, ice_field_id id) {
  switch (id) {
  case ICE_FIELD_THICKNESS:
  case ICE_FIELD_ICE_LEVELSET:
  case ICE_FIELD_OCEAN_LEVELSET:
  case ICE_FIELD_GLEN_HARDNESS:
  case ICE_FIELD_GLEN_EXPONENT: return true;
  case ICE_FIELD_BASE:
  case ICE_FIELD_SEA_LEVEL:
  case ICE_FIELD_EFFECTIVE_PRESSURE:
    return !ice_field_is_idle(physics, ICE_FIELD_EFFECTIVE_PRESSURE);
  default: return ice_friction_needs(physics->friction_law, id);
  }
}

static bool set_up_reads(ice_field_id id) {
  return id == ICE_FIELD_SURFACE || id == ICE_FIELD_BASE || id == ICE_FIELD_SEA_LEVEL ||
         id == ICE_FIELD_FIXED_VX || id == ICE_FIELD_FIXED_VY;
}

static bool takes_part(const ice_glacier *glacier, const bool *left_out, ice_element element) {
  return ice_element_has_ice(glacier, element) && !(left_out && left_out[element.face]);
}

/* Gathers the load on an owned vertex. Returns whether any of its triangles has ice. */
static bool gather_load(const ice_boundary_rules *rules, const bool *left_out, ice_local vertex,
                        ice_vec2 *load) {
  const ice_domain *domain = rules->domain;
  bool active = false;
  ice_vec2 sum = {0, 0};
  for (ice_local k = domain->corners.start[vertex]; k < domain->corners.start[vertex + 1]; k++) {
    const ice_element element = ice_domain_element_from_corner(domain, domain->corners.member[k]);
    if (!takes_part(rules->glacier, left_out, element)) continue;
    active = true;
    const ice_shape shape = ice_triangle_shape(ice_element_vectors(domain->position, element));
    sum = ice_vec2_add(sum, ice_driving_force(rules->glacier, element, shape));
    for (int other = 1; other < 3; other++)
      if (ice_edge_is_front(rules, vertex, element.node[other]))
        sum = ice_vec2_add(sum, ice_front_force(rules->glacier, element, shape, other));
  }
  *load = sum;
  return active;
}

/* Lists the direction of each wall, and makes the freedom that it leaves point there. */
static void find_walls(ice_equations *equations, ice_domain *domain,
                       const ice_boundary_rules *rules) {
  enum { OBLIQUE = ICE_ALONG_Y + 1 };
  int32_t *walls = equations->walls = ice_alloc(domain->n_nodes, sizeof *walls);
  ice_vec2 *along = ice_alloc(domain->n_nodes, sizeof *along);
#pragma omp parallel for schedule(guided)
  for (ice_local v = 0; v < domain->n_owned; v++) {
    const ice_wall wall = ice_wall_at(rules, v);
    walls[v] = wall.kind == ICE_NO_WALL     ? ICE_FREE
               : wall.kind == ICE_IN_CORNER ? ICE_DIRICHLET
                                            : OBLIQUE;
    if (walls[v] == OBLIQUE) along[v] = wall.along;
  }
  ice_domain_update_ghosts(domain, walls, sizeof *walls);
  ice_domain_update_ghosts(domain, along, sizeof *along);

  int64_t n_oblique = 0;
  for (ice_local v = 0; v < domain->n_nodes; v++) n_oblique += walls[v] == OBLIQUE;
  equations->directions = ice_alloc(OBLIQUE + n_oblique, sizeof *equations->directions);
  equations->directions[ICE_ALONG_X] = (ice_vec2){1, 0};
  equations->directions[ICE_ALONG_Y] = (ice_vec2){0, 1};
  equations->n_directions = OBLIQUE;
  for (ice_local v = 0; v < domain->n_nodes; v++)
    if (walls[v] == OBLIQUE) {
      walls[v] = equations->n_directions++;
      equations->directions[walls[v]] = along[v];
    }
  free(along);
}

static void load_and_constrain(ice_equations *equations, ice_domain *domain,
                               const ice_boundary_rules *rules, const bool *left_out) {
  bool *has_ice = ice_alloc(domain->n_nodes, sizeof *has_ice);
#pragma omp parallel for schedule(guided)
  for (ice_local v = 0; v < domain->n_owned; v++)
    has_ice[v] = gather_load(rules, left_out, v, &equations->load[v]);
  ice_domain_update_ghosts(domain, has_ice, sizeof *has_ice);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_nodes; v++) {
    const ice_vertex_constraint c =
        ice_constraint_at(equations->glacier.fields, v,
                          has_ice[v] ? equations->walls[v] : ICE_DIRICHLET, equations->directions);
    equations->constraint[v] = c.constraint;
    if (c.constraint != ICE_FREE && v < domain->n_owned) equations->prescribed[v] = c.prescribed;
  }
  free(has_ice);
}

/* Vertices cannot say which triangles take part if one that does shares a vertex with ice with one
 * that does not. So the level set moves to the faces, now that the fronts have been found. */
static void leave_out(ice_glacier *glacier, const ice_domain *domain, const bool *left_out) {
  double *level = ice_alloc(domain->n_faces, sizeof *level);
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    level[f] = takes_part(glacier, left_out, ice_domain_element(domain, f)) ? -1 : 1;
  ice_field_free(&glacier->fields[ICE_FIELD_ICE_LEVELSET]);
  glacier->fields[ICE_FIELD_ICE_LEVELSET] = (ice_field){.location = ICE_AT_FACES, .values = level};
}

void ice_equations_create(ice_equations *equations, const ice_problem *problem,
                          ice_domain *domain) {
  ice_equations_create_without(equations, problem, domain, NULL);
}

void ice_equations_create_without(ice_equations *equations, const ice_problem *problem,
                                  ice_domain *domain, const bool *left_out) {
  *equations = (ice_equations){.domain = domain,
                               .glacier.physics = problem->deck.physics,
                               .load = ice_alloc(domain->n_owned, sizeof(ice_vec2)),
                               .constraint = ice_alloc(domain->n_nodes, sizeof(int32_t)),
                               .prescribed = ice_alloc(domain->n_owned, sizeof(ice_vec2))};
  ice_glacier *glacier = &equations->glacier;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (sweeps_read(&glacier->physics, id) || set_up_reads(id))
      glacier->fields[id] = ice_domain_field(domain, domain->mesh->fields[id]);

  ice_boundary_rules rules = ice_boundary_rules_create(&problem->deck, domain, glacier);
  find_walls(equations, domain, &rules);
  load_and_constrain(equations, domain, &rules, left_out);
  ice_edge_table_free(&rules.conditions);
  if (left_out) leave_out(glacier, domain, left_out);

  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (!sweeps_read(&glacier->physics, id)) ice_field_free(&glacier->fields[id]);
}

void ice_equations_free(ice_equations *equations) {
  for (int id = 0; id < ICE_FIELDS; id++) ice_field_free(&equations->glacier.fields[id]);
  free(equations->load);
  free(equations->walls);
  free(equations->constraint);
  free(equations->prescribed);
  free(equations->directions);
  *equations = (ice_equations){0};
}

ice_vec2 *ice_equations_start(const ice_equations *equations, ice_domain *domain, bool at_rest) {
  ice_field vx = {0}, vy = {0};
  if (!at_rest) {
    vx = ice_domain_field(domain, domain->mesh->fields[ICE_FIELD_VX]);
    vy = ice_domain_field(domain, domain->mesh->fields[ICE_FIELD_VY]);
  }
  ice_vec2 *start = ice_alloc(domain->n_nodes, sizeof *start);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++) {
    const ice_vertex_constraint c = {equations->constraint[v], equations->prescribed[v]};
    start[v] = ice_apply_constraint(c, (ice_vec2){ice_field_at(&vx, v), ice_field_at(&vy, v)},
                                    equations->directions);
  }
  ice_field_free(&vx);
  ice_field_free(&vy);
  ice_domain_update_ghosts(domain, start, sizeof *start);
  return start;
}

double ice_equations_load_norm(const ice_equations *equations) {
  ice_exact_sum total = {0};
#pragma omp parallel
  {
    ice_exact_sum sum = {0};
#pragma omp for
    for (ice_local v = 0; v < equations->domain->n_owned; v++) {
      const ice_vec2 load =
          ice_free_part(equations->load[v], equations->constraint[v], equations->directions);
      ice_exact_sum_add(&sum, load.x * load.x + load.y * load.y);
    }
#pragma omp critical
    ice_exact_sum_merge(&total, &sum);
  }
  ice_comm_sum(equations->domain->mesh->comm, total.word, ICE_SUM_WORDS);
  return sqrt(ice_exact_sum_value(&total));
}
