#include "output/checkpoint.h"

#include "base/memory.h"
#include "output/result.h"
#include "setup/fingerprint.h"

#include <stdio.h>

/* A checkpoint's `method` is a place in this list. */
enum { SOLVERS = 2 };
static const ice_solver *const solvers[SOLVERS] = {&ice_solver_pt, &ice_solver_multilevel};

enum { COMMON_ITEMS = 2, MOST_ITEMS = COMMON_ITEMS + 2 * ICE_MOST_STATE_ITEMS };

/* The state as the solver has it, and as the file has it: there, a vector is two arrays. */
typedef struct {
  double method;
  ice_state_item items[MOST_ITEMS];
  int n_items;
  ice_restart_item stored[2 * MOST_ITEMS];
  char names[2 * MOST_ITEMS][64];
  ice_restart restart;
} state_list;

static int parts_of(const ice_state_item *item) {
  return item->vectors || item->short_vectors ? 2 : 1;
}

/* How much of the state is listed. Each takes in those before it. */
typedef enum { OF_ALL_CHECKPOINTS, OF_THE_RUN, OF_THE_SOLVER } extent;

static void list_state(state_list *list, const ice_stress_balance *sim, const ice_run_state *run,
                       uint64_t fingerprint, extent wanted) {
  list->method = 0;
  while (solvers[(int)list->method] != sim->solver) list->method++;
  list->items[0] = (ice_state_item){"method", .number = &list->method};
  list->items[1] = (ice_state_item){"velocity", .vectors = sim->solve.velocity};
  list->n_items = COMMON_ITEMS;
  if (wanted == OF_THE_SOLVER && (!run || run->is_solving))
    list->n_items += sim->solver->list_state(sim->state, list->items + COMMON_ITEMS);
  for (int i = 0; wanted >= OF_THE_RUN && run && i < run->n_items; i++)
    list->items[list->n_items++] = run->items[i];
  int count = 0;
  for (const ice_state_item *item = list->items; item < list->items + list->n_items; item++)
    for (int part = 0; part < parts_of(item); part++, count++) {
      static const char *const endings[2][2] = {{""}, {"_x", "_y"}};
      snprintf(list->names[count], sizeof *list->names, "%s%s", item->name,
               endings[parts_of(item) - 1][part]);
      const ice_location in_array = item->of_elements ? ICE_AT_FACES : ICE_AT_NODES;
      list->stored[count] = (ice_restart_item){list->names[count],
                                               item->number ? ICE_UNIFORM : in_array, item->number};
    }
  list->restart = (ice_restart){fingerprint + (run ? run->fingerprint : 0), list->stored, count};
}

static void free_slabs(state_list *list) {
  for (int i = 0; i < list->restart.n_items; i++)
    if (list->stored[i].location != ICE_UNIFORM) free(list->stored[i].values);
}

/* Copies between the back end's elements, here on the host, and the domain's faces. */
static void match_elements(const ice_stress_balance *sim, float *of_elements, double *of_faces,
                           bool to_faces) {
  const ice_tile_plan *plan = &sim->plan;
  const ice_tile whole_domain = {.n_elements = sim->domain.n_faces};
#pragma omp parallel for
  for (ice_local t = 0; t < (plan->size ? plan->n_tiles : 1); t++) {
    const ice_tile *tile = plan->size ? &plan->tiles[t] : &whole_domain;
    for (ice_local e = tile->first_element; e < tile->first_element + tile->n_elements; e++) {
      const ice_local face = plan->size ? plan->face[e] : e;
      if (!to_faces)
        of_elements[e] = (float)of_faces[face < 0 ? ~face : face];
      else if (face >= 0)
        of_faces[face] = of_elements[e];
    }
  }
}

static double *fetch_elements(const ice_stress_balance *sim, const float *array) {
  float *of_elements =
      ice_system_download(&sim->system, array, sim->system.n_elements, sizeof *array);
  double *of_faces = ice_alloc(sim->domain.n_faces, sizeof *of_faces);
  match_elements(sim, of_elements, of_faces, true);
  free(of_elements);
  return ice_domain_write(&sim->domain, ICE_AT_FACES, of_faces, sizeof *of_faces);
}

ice_status ice_checkpoint_write(const ice_stress_balance *sim, const ice_run_state *run,
                                const char *path, ice_error *err) {
  state_list list;
  list_state(&list, sim, run, ice_problem_fingerprint(sim->problem), OF_THE_SOLVER);
  ice_restart_item *stored = list.stored;
  for (const ice_state_item *item = list.items; item < list.items + list.n_items; item++) {
    if (item->of_elements)
      stored->values = fetch_elements(sim, item->of_elements);
    else if (item->scalars)
      stored->values = ice_result_fetch_scalars(sim, item->scalars, ICE_AT_NODES);
    else if (!item->number)
      ice_result_fetch(sim, item->vectors, item->short_vectors, &stored[0].values,
                       &stored[1].values);
    stored += parts_of(item);
  }
  ice_solution solution;
  if (!ice_result_collect(sim, &solution, err))
    ice_result_write(&sim->problem->deck, run ? run->mesh : &sim->problem->mesh, &solution,
                     &list.restart, path, err);
  ice_result_free(&solution);
  free_slabs(&list);
  return err->status;
}

static void restore_elements(const ice_stress_balance *sim, float *array, const double *slab) {
  const ice_local count = sim->system.n_elements;
  double *of_faces = ice_domain_read(&sim->domain, ICE_AT_FACES, slab, sizeof *slab);
  float *of_elements = ice_alloc(count, sizeof *of_elements);
  match_elements(sim, of_elements, of_faces, false);
  sim->system.backend->copy(sim->system.op, array, of_elements, count * sizeof *array);
  free(of_elements);
  free(of_faces);
}

static void restore_scalars(const ice_stress_balance *sim, double *array, const double *slab) {
  double *values = ice_domain_read(&sim->domain, ICE_AT_NODES, slab, sizeof *slab);
  sim->system.backend->copy(sim->system.op, array, values, sim->domain.n_nodes * sizeof *array);
  free(values);
}

static void restore_vectors(const ice_stress_balance *sim, const ice_state_item *item,
                            const ice_restart_item stored[2]) {
  const ice_local count = sim->domain.n_nodes;
  double *x = ice_domain_read(&sim->domain, ICE_AT_NODES, stored[0].values, sizeof *x);
  double *y = ice_domain_read(&sim->domain, ICE_AT_NODES, stored[1].values, sizeof *y);
  const size_t size = item->vectors ? sizeof(ice_vec2) : sizeof(ice_vec2f);
  void *joined = ice_alloc(count, size);
#pragma omp parallel for
  for (ice_local v = 0; v < count; v++)
    if (item->vectors)
      ((ice_vec2 *)joined)[v] = (ice_vec2){x[v], y[v]};
    else
      ((ice_vec2f *)joined)[v] = (ice_vec2f){(float)x[v], (float)y[v]};
  sim->system.backend->copy(sim->system.op,
                            item->vectors ? (void *)item->vectors : item->short_vectors, joined,
                            count * size);
  free(joined);
  free(x);
  free(y);
}

static ice_status restore(const ice_stress_balance *sim, state_list *list, const char *path,
                          ice_run_record *record, ice_error *err) {
  const ice_mesh *mesh = &sim->problem->mesh;
  for (ice_restart_item *s = list->stored; s < list->stored + list->restart.n_items; s++)
    if (s->location != ICE_UNIFORM)
      s->values = ice_alloc(ice_mesh_slab(mesh, s->location).count, sizeof *s->values);
  if (!ice_restart_read(mesh, path, &list->restart, record, err)) {
    const ice_restart_item *stored = list->stored;
    for (const ice_state_item *item = list->items; item < list->items + list->n_items; item++) {
      if (item->of_elements)
        restore_elements(sim, item->of_elements, stored->values);
      else if (item->scalars)
        restore_scalars(sim, item->scalars, stored->values);
      else if (!item->number)
        restore_vectors(sim, item, stored);
      stored += parts_of(item);
    }
    ice_system_finish(&sim->system, NULL, err);
  }
  free_slabs(list);
  return err->status;
}

/* A method other than the checkpoint's starts afresh from its velocity. But `auto` keeps to `pt`,
 * as the run that wrote it may have had cause to fall back. */
ice_status ice_checkpoint_read(ice_stress_balance *sim, const ice_run_state *run, const char *path,
                               ice_error *err) {
  const uint64_t fingerprint = ice_problem_fingerprint(sim->problem);
  ice_run_record record = {0};
  state_list list;
  list_state(&list, sim, run, fingerprint, OF_ALL_CHECKPOINTS);
  if (restore(sim, &list, path, &record, err)) return err->status;
  const ice_solver *writer =
      list.method >= 0 && list.method < SOLVERS ? solvers[(int)list.method] : NULL;
  const bool follows =
      writer == &ice_solver_pt && sim->problem->deck.solver.method == ICE_METHOD_AUTO;
  if (ice_stress_balance_use(sim, follows ? writer : sim->solver, err)) return err->status;
  const bool is_same_method = writer && sim->solver == writer;
  list_state(&list, sim, run, fingerprint, is_same_method ? OF_THE_SOLVER : OF_THE_RUN);
  restore(sim, &list, path, &record, err);
  sim->solve.residual = record.relative_residual;
  sim->solve.iterations = record.iterations;
  sim->solve.linear_iterations = record.linear_iterations;
  sim->history = record.history;
  sim->solve_seconds = record.solve_seconds;
  sim->setup_seconds += record.setup_seconds;
  return err->status;
}
