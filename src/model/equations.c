#include "model/equations.h"

#include "base/memory.h"
#include "model/conditions.h"
#include "model/fields.h"
#include "model/rim.h"
#include "physics/load.h"

static ice_field read_field(const ice_domain *domain, ice_field_id id) {
  ice_field field = domain->mesh->fields[id];
  if (field.values)
    field.values = ice_domain_read(domain, field.location, field.values, sizeof(double));
  return field;
}

/* Fields that only set-up reads would waste a GPU's memory. */
static bool sweeps_read(const ice_physics *physics, ice_field_id id) {
  switch (id) {
  case ICE_THICKNESS:
  case ICE_ICE_LEVELSET:
  case ICE_OCEAN_LEVELSET:
  case ICE_GLEN_HARDNESS:
  case ICE_GLEN_EXPONENT: return true;
  case ICE_BASE:
  case ICE_SEA_LEVEL:
  case ICE_EFFECTIVE_PRESSURE: return !ice_field_is_idle(physics, ICE_EFFECTIVE_PRESSURE);
  default: return ice_friction_needs(physics->friction_law, id);
  }
}

static bool set_up_reads(ice_field_id id) {
  return id == ICE_SURFACE || id == ICE_BASE || id == ICE_SEA_LEVEL || id == ICE_FIXED_VX ||
         id == ICE_FIXED_VY;
}

static bool takes_part(const ice_glacier *glacier, const bool *left_out, ice_element element) {
  return ice_element_has_ice(glacier, element) && !(left_out && left_out[element.face]);
}

/* Gathers the load on an owned vertex. Returns whether any of its triangles has ice. */
static bool gather_load(const ice_rim *rim, const bool *left_out, ice_local vertex,
                        ice_vec2 *load) {
  const ice_domain *domain = rim->domain;
  bool active = false;
  for (ice_local k = domain->corners.start[vertex]; k < domain->corners.start[vertex + 1]; k++) {
    const ice_element element = ice_domain_element(domain, domain->corners.member[k] / 3);
    if (!takes_part(rim->glacier, left_out, element)) continue;
    active = true;
    const int corner = domain->corners.member[k] % 3;
    const ice_shape shape = ice_domain_shape(domain, element.face);
    const ice_vec2 driving = ice_driving_force(rim->glacier, element, shape, corner);
    *load = (ice_vec2){load->x + driving.x, load->y + driving.y};
    for (int turn = 1; turn < 3; turn++) {
      if (!ice_rim_is_front(rim, element, corner, (corner + turn) % 3)) continue;
      const ice_vec2 front =
          ice_front_force(rim->glacier, element, shape, (corner + 3 - turn) % 3, corner);
      *load = (ice_vec2){load->x + front.x, load->y + front.y};
    }
  }
  return active;
}

typedef struct {
  int32_t freedom;
  ice_vec2 along;      /* if the freedom is OBLIQUE */
  ice_vec2 prescribed; /* [m s^-1] */
} constraint;

enum { OBLIQUE = ICE_ALONG_Y + 1 };

static double fixed_at(const ice_field *fixed, ice_local vertex) {
  return fixed->location == ICE_ABSENT ? NAN : ice_field_at(fixed, vertex);
}

static constraint constrain(const ice_rim *rim, ice_local vertex, bool active) {
  const double vx = fixed_at(&rim->glacier->fields[ICE_FIXED_VX], vertex);
  const double vy = fixed_at(&rim->glacier->fields[ICE_FIXED_VY], vertex);
  constraint c = {ICE_HELD, .prescribed = {isnan(vx) ? 0 : vx, isnan(vy) ? 0 : vy}};
  if (!active || (!isnan(vx) && !isnan(vy))) return c;
  const ice_wall wall = ice_rim_wall(rim, vertex);
  if (wall.kind == ICE_IN_CORNER) return c;

  c.along = wall.along;
  if (isnan(vx) && isnan(vy)) {
    c.freedom = wall.kind == ICE_NO_WALL ? ICE_FREE : OBLIQUE;
    return c;
  }
  /* One fixed component settles the speed along a wall, unless it points almost through it. */
  const double share = isnan(vy) ? wall.along.x : wall.along.y;
  if (fabs(share) < 0.1)
    c.freedom = isnan(vx) ? ICE_ALONG_X : ICE_ALONG_Y;
  else if (isnan(vy))
    c.prescribed.y = vx * wall.along.y / share;
  else
    c.prescribed.x = vy * wall.along.x / share;
  return c;
}

/* Takes over `along`, which has the direction of each owned vertex that is OBLIQUE. */
static void list_directions(ice_equations *equations, ice_domain *domain, ice_vec2 *along) {
  ice_domain_update_ghosts(domain, equations->freedom, sizeof *equations->freedom);
  ice_domain_update_ghosts(domain, along, sizeof *along);
  int64_t n_oblique = 0;
  for (ice_local v = 0; v < domain->n_nodes; v++) n_oblique += equations->freedom[v] == OBLIQUE;
  equations->directions = ice_alloc(OBLIQUE + n_oblique, sizeof *equations->directions);
  equations->directions[ICE_ALONG_X] = (ice_vec2){1, 0};
  equations->directions[ICE_ALONG_Y] = (ice_vec2){0, 1};
  equations->n_directions = OBLIQUE;
  for (ice_local v = 0; v < domain->n_nodes; v++)
    if (equations->freedom[v] == OBLIQUE) {
      equations->freedom[v] = equations->n_directions++;
      equations->directions[equations->freedom[v]] = along[v];
    }
  free(along);
}

/* Vertices cannot say which triangles take part if one that does shares a vertex with ice with one
 * that does not. So the level set moves to the faces, now that the fronts have been found. */
static void leave_out(ice_glacier *glacier, const ice_domain *domain, const bool *left_out) {
  double *level = ice_alloc(domain->n_faces, sizeof *level);
#pragma omp parallel for
  for (ice_local f = 0; f < domain->n_faces; f++)
    level[f] = takes_part(glacier, left_out, ice_domain_element(domain, f)) ? -1 : 1;
  ice_field_free(&glacier->fields[ICE_ICE_LEVELSET]);
  glacier->fields[ICE_ICE_LEVELSET] = (ice_field){.location = ICE_AT_FACES, .values = level};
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
                               .freedom = ice_alloc(domain->n_nodes, sizeof(int32_t)),
                               .prescribed = ice_alloc(domain->n_owned, sizeof(ice_vec2))};
  ice_glacier *glacier = &equations->glacier;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (sweeps_read(&glacier->physics, id) || set_up_reads(id))
      glacier->fields[id] = read_field(domain, id);

  ice_rim rim = {domain, glacier, ice_conditions_by_edge(&problem->deck, &problem->mesh),
                 problem->deck.n_conditions > 0};
  ice_vec2 *along = ice_alloc(domain->n_nodes, sizeof *along);
#pragma omp parallel for schedule(dynamic, 4096)
  for (ice_local v = 0; v < domain->n_owned; v++) {
    const constraint c = constrain(&rim, v, gather_load(&rim, left_out, v, &equations->load[v]));
    equations->freedom[v] = c.freedom;
    if (c.freedom != ICE_FREE) equations->prescribed[v] = c.prescribed;
    if (c.freedom == OBLIQUE) along[v] = c.along;
  }
  list_directions(equations, domain, along);
  ice_edge_table_free(&rim.conditions);
  if (left_out) leave_out(glacier, domain, left_out);

  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (!sweeps_read(&glacier->physics, id)) ice_field_free(&glacier->fields[id]);
}

void ice_equations_free(ice_equations *equations) {
  for (int id = 0; id < ICE_FIELDS; id++) ice_field_free(&equations->glacier.fields[id]);
  free(equations->load);
  free(equations->freedom);
  free(equations->prescribed);
  free(equations->directions);
  *equations = (ice_equations){0};
}

ice_vec2 *ice_equations_start(const ice_equations *equations, ice_domain *domain, bool at_rest) {
  ice_field vx = {0}, vy = {0};
  if (!at_rest) vx = read_field(domain, ICE_VX), vy = read_field(domain, ICE_VY);
  ice_vec2 *start = ice_alloc(domain->n_nodes, sizeof *start);
#pragma omp parallel for
  for (ice_local v = 0; v < domain->n_owned; v++) {
    const ice_vec2 guess = ice_free_part((ice_vec2){ice_field_at(&vx, v), ice_field_at(&vy, v)},
                                         equations->freedom[v], equations->directions);
    start[v] =
        (ice_vec2){equations->prescribed[v].x + guess.x, equations->prescribed[v].y + guess.y};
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
          ice_free_part(equations->load[v], equations->freedom[v], equations->directions);
      ice_exact_sum_add(&sum, load.x * load.x + load.y * load.y);
    }
#pragma omp critical
    ice_exact_sum_merge(&total, &sum);
  }
  ice_comm_sum(equations->domain->mesh->comm, total.word, ICE_SUM_WORDS);
  return sqrt(ice_exact_sum_value(&total));
}
