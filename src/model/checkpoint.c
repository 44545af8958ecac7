#include "model/checkpoint.h"

#include "base/memory.h"
#include "model/fingerprint.h"
#include "model/result.h"

#include <stdio.h>

enum { MOST_ITEMS = 1 + ICE_MOST_STATE_ITEMS, MOST_STORED = 2 * MOST_ITEMS };

/* The state as the solver has it, and as the file has it: there, a vector is two arrays. */
typedef struct {
  ice_state_item items[MOST_ITEMS];
  int n_items;
  ice_restart_item stored[MOST_STORED];
  char names[MOST_STORED][64];
  ice_restart restart;
} state_list;

static void list_state(state_list *list, const ice_simulation *sim) {
  list->items[0] = (ice_state_item){"velocity", .vectors = sim->solve.velocity};
  list->n_items = 1 + sim->solver->list_state(sim->state, list->items + 1);
  int count = 0;
  for (const ice_state_item *item = list->items; item < list->items + list->n_items; item++)
    for (int part = 0; part < (item->number ? 1 : 2); part++, count++) {
      snprintf(list->names[count], sizeof *list->names, "%s%s", item->name,
               item->number ? ""
               : part       ? "_y"
                            : "_x");
      list->stored[count] = (ice_restart_item){list->names[count], !item->number, item->number};
    }
  list->restart = (ice_restart){ice_problem_fingerprint(sim->problem), list->stored, count};
}

static void free_slabs(state_list *list) {
  for (int i = 0; i < list->restart.n_items; i++)
    if (list->stored[i].per_node) free(list->stored[i].values);
}

ice_status ice_checkpoint_write(const ice_simulation *sim, const char *path, ice_error *err) {
  state_list list;
  list_state(&list, sim);
  ice_restart_item *stored = list.stored;
  for (const ice_state_item *item = list.items; item < list.items + list.n_items; item++) {
    if (!item->number)
      ice_result_fetch(sim, item->vectors, item->short_vectors, &stored[0].values,
                       &stored[1].values);
    stored += item->number ? 1 : 2;
  }
  ice_solution solution;
  if (!ice_result_collect(sim, &solution, err))
    ice_result_write(sim->problem, &solution, &list.restart, path, err);
  ice_result_free(&solution);
  free_slabs(&list);
  return err->status;
}

static void restore_vectors(const ice_simulation *sim, const ice_state_item *item,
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

ice_status ice_checkpoint_read(ice_simulation *sim, const char *path, ice_error *err) {
  const ice_mesh *mesh = &sim->problem->mesh;
  state_list list;
  list_state(&list, sim);
  for (int i = 0; i < list.restart.n_items; i++)
    if (list.stored[i].per_node)
      list.stored[i].values = ice_alloc(mesh->nodes.count, sizeof(double));

  ice_run_record record = {0};
  if (!ice_restart_read(mesh, path, &list.restart, &record, err)) {
    const ice_restart_item *stored = list.stored;
    for (const ice_state_item *item = list.items; item < list.items + list.n_items; item++) {
      if (!item->number) restore_vectors(sim, item, stored);
      stored += item->number ? 1 : 2;
    }
    sim->solve.residual = record.relative_residual;
    sim->solve.iterations = record.iterations;
    sim->solve.linear_iterations = record.linear_iterations;
    sim->history = record.history;
    sim->solve_seconds = record.solve_seconds;
    sim->setup_seconds += record.setup_seconds;
    ice_system_finish(&sim->system, NULL, err);
  }
  free_slabs(&list);
  return err->status;
}
