#include "app/commands.h"
#include "base/log.h"
#include "base/text.h"
#include "model/shear.h"
#include "output/paths.h"
#include "partition/tiles.h"
#include "setup/land_margin.h"
#include "setup/memory_estimate.h"

#include <stdio.h>
#include <stdlib.h>

static void show_memory(const ice_problem *problem) {
  const ice_memory_estimate budget = ice_memory_estimate_of(problem);
  ice_say(problem->comm->log,
          "Memory needed, over all ranks: about %s on the cpu back end; on cuda, %s on GPUs and %s "
          "on their hosts. solver.method pt needs %s less.",
          ice_bytes(budget.to_set_up + budget.to_solve + budget.for_levels).text,
          ice_bytes(budget.gpu_copies + budget.to_solve + budget.for_levels).text,
          ice_bytes(budget.to_set_up).text, ice_bytes(budget.for_levels).text);
}

static void show_range(const ice_mesh *mesh, const char *name, const ice_field *field, double unit,
                       const char *unit_name, const char *note) {
  const ice_range range = ice_mesh_range(mesh, field);
  if (range.count == 0) return;
  char places[64] = "uniform";
  if (field->values)
    snprintf(places, sizeof places, "%s %s", ice_count(range.count).text,
             field->location == ICE_AT_FACES ? "triangles" : "vertices");
  ice_say(mesh->comm->log, "  %-27s %13.6g %13.6g  %-11s %s%s", name, range.least / unit + 0,
          range.most / unit, unit_name && strcmp(unit_name, "1") != 0 ? unit_name : "", places,
          note);
}

static void show_fields(const ice_problem *problem) {
  const ice_mesh *mesh = &problem->mesh;
  ice_say(problem->comm->log, "  %-27s %13s %13s  %-11s %s", "field", "least", "most", "unit",
          "values");
  show_range(mesh, "x", &(ice_field){ICE_AT_NODES, 0, mesh->x}, 1, "m", "");
  show_range(mesh, "y", &(ice_field){ICE_AT_NODES, 0, mesh->y}, 1, "m", "");
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field_info *info = &ice_field_table[id];
    if (mesh->fields[id].location != ICE_ABSENT && !ice_field_is_idle(&problem->deck.physics, id))
      show_range(mesh, info->name, &mesh->fields[id],
                 ice_deck_unit_factor(info->quantity, problem->deck.year),
                 ice_deck_unit(info->quantity),
                 mesh->derived[id]             ? ", derived"
                 : problem->deck.forced_by[id] ? " at the start, and then changing"
                                               : "");
  }
  for (int i = 0; i < mesh->n_boundaries; i++)
    ice_say(problem->comm->log, "Boundary %s: %s edges%s", mesh->boundaries[i].name,
            ice_count(mesh->boundaries[i].count).text,
            problem->holds_land_margin && strcmp(mesh->boundaries[i].name, ICE_LAND_MARGIN) == 0
                ? ", no slip by default"
                : "");
}

/* The triangles with ice that this rank's tiles list. A sweep's time goes with their number. */
static int64_t count_work(const ice_state *state, const ice_tile_plan *plan) {
  bool *mask = ice_system_download(&state->system, state->sheet.glacier.ice_mask,
                                   state->domain.n_faces, sizeof *mask);
  int64_t work = 0;
  for (const ice_tile *tile = plan->tiles; tile < plan->tiles + plan->n_tiles; tile++)
    for (ice_local e = tile->first_element; e < tile->first_element + tile->n_elements; e++)
      work += mask[ice_tile_face(plan, e)];
  free(mask);
  return work;
}

static void show_tiles(const ice_model *model) {
  const ice_comm *comm = model->problem->comm;
  const ice_domain *domain = &model->state.domain;
  const ice_tile_plan *plan = &model->state.plan;
  if (!plan->size) return;
  ice_tile_plan on_host = ice_tiles_fetch_faces(&model->state.system);
  enum { TILES, ELEMENTS, HALO, GHOSTS, WORK, COUNTS };
  int64_t total[COUNTS] = {plan->n_tiles, 0, plan->n_halo, domain->n_nodes - domain->n_owned,
                           count_work(&model->state, &on_host)};
  for (ice_local t = 0; t < plan->n_tiles; t++) total[ELEMENTS] += on_host.tiles[t].n_elements;
  ice_tiles_free(&on_host);
  double most[] = {(double)total[WORK], (double)total[GHOSTS] / fmax(domain->n_owned, 1)};
  ice_comm_sum(comm, total, COUNTS);
  ice_comm_max_real(comm, most, ICE_COUNT(most));

  const double nodes = (double)domain->mesh->nodes.total, faces = (double)domain->mesh->faces.total;
  ice_say(comm->log,
          "Tiles: %s of %d vertices; halos add %.1f%% to the vertices and %.1f%% to the triangles",
          ice_count(total[TILES]).text, plan->size, 100 * (double)total[HALO] / nodes,
          100 * ((double)total[ELEMENTS] / faces - 1));
  const ice_backend *backend = model->processor->backend;
  if (backend->shared_bytes)
    ice_say(comm->log, "Shared memory: %" PRId64 " of %" PRId64 " bytes a block",
            backend->shared_bytes(plan->largest), model->processor->device.shared_bytes);
  if (comm->size > 1)
    ice_say(comm->log,
            "Ranks: ghosts are %.2f%% of owned vertices, and at most %.2f%%; the busiest rank has "
            "%.2f%% more work than the mean",
            100 * (double)total[GHOSTS] / nodes, 100 * most[1],
            total[WORK] ? 100 * (most[0] * comm->size / (double)total[WORK] - 1) : 0);
}

/* A job should not wait in a queue only to learn that the deck names a folder that is not there. */
static ice_status check_outputs(const ice_problem *problem, ice_error *err) {
  ice_run_paths paths;
  const ice_deck *deck = &problem->deck;
  if (!deck->output.file && !deck->output.summary && !deck->checkpoint.file) return ICE_OK;
  if (!ice_run_paths_create(&paths, problem, deck->output.file ? NULL : "/dev/null", NULL, err))
    ice_run_paths_check_kinds(&paths, problem->comm, false, err);
  ice_run_paths_free(&paths);
  return err->status;
}

ice_status ice_command_check(const ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  ice_problem problem;
  ice_processor processor;
  ice_model model = {0};
  if (!ice_problem_open(&problem, comm, ice_arguments_request(arguments), err) &&
      !check_outputs(&problem, err)) {
    show_memory(&problem); /* first, so that a login node can tell it of a mesh it cannot hold */
    if (!ice_processor_open(&processor, comm, &problem.deck, err) &&
        !ice_memory_check_host(&problem, ice_memory_estimate_of(&problem).to_set_up, err) &&
        !ice_load_and_announce(&problem, err) &&
        !ice_model_plan(&model, &problem, &processor, err) && !ice_model_load(&model, err) &&
        !ice_model_update(&model, err)) {
      show_fields(&problem);
      if (!problem.is_fitted[ice_friction_scale(problem.deck.physics.friction_law)])
        ice_shear_report_neglect(&model.state, &model.has_reported_shear, err);
      ice_processor_announce(&processor, comm);
      show_tiles(&model);
      if (!err->status) ice_say(comm->log, "The input is valid.");
    }
  }
  ice_model_free(&model);
  ice_problem_free(&problem);
  return err->status;
}
