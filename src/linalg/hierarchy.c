#include "linalg/hierarchy.h"

#include "base/memory.h"
#include "linalg/aggregates.h"

enum { MOST_DENSE_NODES = 32, MOST_SMALL_NODES = 16384 };

/* A level so small costs less on one rank than its messages do. A GPU takes as long to stop for a
 * message as to pass over that many nodes. On a CPU, the other ranks then wait for under a tenth of
 * the cycle. */
static ice_global most_gathered_nodes(const ice_system *system) {
  if (system->backend->is_gpu) return 100000;
  return ice_max(512, system->domain->mesh->nodes.total / system->comm->size / 128);
}

static ice_global total_nodes(const ice_system *system, const ice_level *level) {
  return level->first[system->comm->size];
}

ice_status ice_hierarchy_create(ice_hierarchy *hierarchy, ice_system *system, ice_error *err) {
  const ice_local n_rows = system->domain->n_owned;
  *hierarchy = (ice_hierarchy){
      .system = system,
      .finest = {.first = ice_comm_starts(system->comm, n_rows), .lambda_max = ICE_FINE_LAMBDA_MAX},
      .row_sums = ice_system_array(system, n_rows, ice_block_bytes(ICE_FINE)),
      .cg = {.numbers = ice_system_array(system, 1, sizeof(ice_cg_numbers)),
             .report = ice_system_mailbox(system, sizeof(ice_cg_report))}};
  if (ice_matrix_of_mesh(&hierarchy->finest.a, system, err)) return err->status;
  hierarchy->patching = ice_patches_create(&hierarchy->finest.a, system);
  return ice_system_finish(system, NULL, err);
}

static void drop_workspace(ice_hierarchy *hierarchy) {
  ice_hierarchy_forget_recording(hierarchy);
  ice_system_release(hierarchy->system, hierarchy->workspace);
  hierarchy->workspace = NULL;
  hierarchy->workspace_bytes = 0;
}

char *ice_hierarchy_workspace(ice_hierarchy *hierarchy, size_t bytes) {
  hierarchy->is_open = false;
  if (!hierarchy->workspace || bytes > hierarchy->workspace_bytes) {
    drop_workspace(hierarchy);
    hierarchy->workspace = ice_system_unset_array(hierarchy->system, 1, bytes);
    hierarchy->workspace_bytes = bytes;
  }
  return hierarchy->workspace;
}

static void free_level(const ice_system *system, ice_level *level);

static void drop_coarser(const ice_system *system, ice_level *level) {
  if (!level->coarser) return;
  free_level(system, level->coarser);
  ice_system_release(system, level->coarser->b);
  ice_system_release(system, level->coarser->x);
  ice_system_release(system, level->coarser->spare);
  free(level->coarser);
  ice_matrix_free(&level->p, system);
  ice_matrix_free(&level->r, system);
  ice_matrix_free(&level->ap, system);
  ice_system_release(system, level->target);
  ice_system_release(system, level->centre);
  level->coarser = NULL;
  level->target = NULL;
  level->centre = NULL;
  level->is_smoothed = false;
}

static void free_level(const ice_system *system, ice_level *level) {
  drop_coarser(system, level);
  free(level->first);
  ice_matrix_free(&level->a, system);
  ice_system_release(system, level->inverse);
  ice_system_release(system, level->position);
  ice_system_release(system, level->dense);
}

void ice_hierarchy_free(ice_hierarchy *hierarchy) {
  if (!hierarchy->system) return;
  drop_workspace(hierarchy);
  ice_patches_free(&hierarchy->patching, hierarchy->system);
  free_level(hierarchy->system, &hierarchy->finest);
  ice_system_release(hierarchy->system, hierarchy->row_sums);
  ice_system_release(hierarchy->system, hierarchy->cg.numbers);
  ice_system_release(hierarchy->system, hierarchy->cg.report);
  *hierarchy = (ice_hierarchy){0};
}

void ice_hierarchy_assemble(ice_hierarchy *hierarchy, ice_jacobian job) {
  const ice_system *system = hierarchy->system;
  job.matrix = hierarchy->finest.a.rows;
  job.row_sums = hierarchy->row_sums;
  hierarchy->is_open = false;
  job.constraint = system->sheet->constraint;
  job.directions = system->sheet->directions;
  system->backend->algebra->assemble(system->op, &job);
}

/* The finest level gets more weight, as its lambda_max is a bound that few meshes reach. */
static ice_transfer transfer_of(const ice_system *system, const ice_level *level) {
  return (ice_transfer){.a = level->a.rows,
                        .p = level->p.rows,
                        .r = level->r.rows,
                        .target = level->target,
                        .position = level->position ? level->position : system->sheet->position,
                        .centre = level->centre,
                        .inverse = level->inverse,
                        .weight = (float)((level->position ? 1.5 : 1.8) / level->lambda_max)};
}

/* A new array of the owned points, with the ghosts of a halo. */
static ice_vec2 *with_ghosts(ice_system *system, const ice_vec2 *points, const ice_halo *halo) {
  ice_vec2 *copy = ice_system_array(system, ice_halo_length(halo), sizeof *copy);
  ice_system_copy(system, copy, points, halo->first_ghost * sizeof *copy);
  ice_halo_update(system, halo, copy, sizeof *copy);
  return copy;
}

static void place_aggregates(ice_system *system, ice_level *level) {
  level->centre = ice_system_array(system, ice_halo_length(&level->p.columns), sizeof(ice_vec2));
  ice_transfer job = transfer_of(system, level);
  ice_vec2 *reached = with_ghosts(system, job.position, &level->r.columns);
  job.position = reached;
  ICE_EACH(system, find_centre, &job, level->r.rows.n_rows);
  ice_system_release(system, reached);
  ice_halo_update(system, &level->p.columns, level->centre, sizeof *level->centre);
  level->coarser->position = with_ghosts(system, level->centre, &level->coarser->a.columns);
}

/* The patterns of P, of its transpose R, of A P, and of the coarser matrix R A P. */
static ice_status find_patterns(ice_system *system, ice_level *level,
                                const ice_aggregates *aggregates, ice_error *err) {
  ice_level *coarser = level->coarser;
  const ice_local n_rows = level->a.rows.n_rows;
  const ice_block_kind kind = ice_kind_to(ice_height(level->a.rows.kind));
  const ice_lists a = ice_matrix_columns(&level->a),
                  aggregate_of = {NULL, 1, aggregates->aggregate_of};
  if (ice_matrix_of_union(&level->p, system, kind, n_rows,
                          (ice_union){a, aggregate_of, .mask = aggregates->strong},
                          &level->a.columns, err) ||
      ice_matrix_localise(&level->p, system, coarser->first, &level->r, level->first, err) ||
      ice_matrix_of_union(&level->ap, system, kind, n_rows,
                          (ice_union){.left = a, .right = ice_matrix_global_columns(&level->p)},
                          &level->r.columns, err) ||
      ice_matrix_of_union(&coarser->a, system, ICE_COARSE, level->r.rows.n_rows,
                          (ice_union){.left = ice_matrix_columns(&level->r),
                                      .right = ice_matrix_global_columns(&level->ap)},
                          NULL, err) ||
      ice_matrix_localise(&coarser->a, system, coarser->first, NULL, NULL, err))
    return err->status;

  level->p.rows.is_small = total_nodes(system, level) <= MOST_SMALL_NODES / 4;
  level->r.rows.is_small = coarser->a.rows.is_small =
      total_nodes(system, coarser) <= MOST_SMALL_NODES;
  ice_matrix_allocate(&level->p, system);
  level->r.rows.value = level->p.rows.value;
  ice_matrix_allocate(&coarser->a, system);
  coarser->inverse = ice_system_array(system, coarser->a.rows.n_rows, sizeof(ice_block));
  place_aggregates(system, level);
  level->target = ice_system_unset_array(system, level->a.rows.n_entries, sizeof *level->target);
  ice_transfer job = transfer_of(system, level);
  job.aggregate_of = aggregates->aggregate_of;
  ICE_EACH(system, choose_targets, &job, n_rows);
  return ICE_OK;
}

/* Adds none if the smoother is enough for every node. That of the patches can carry wide
 * aggregates, which halve the memory and the work of all coarser levels. */
static ice_status add_coarser(ice_hierarchy *hierarchy, ice_level *level, ice_error *err) {
  ice_system *system = hierarchy->system;
  const int distance = level == &hierarchy->finest && !hierarchy->has_narrow_aggregates ? 3 : 2;
  const ice_comm *comm = system->comm;
  ice_aggregates aggregates;
  if (!ice_aggregates_create(&aggregates, system, &level->a, level->first[comm->rank], distance,
                             err) &&
      aggregates.first[comm->size] > 0) {
    const ice_global total = aggregates.first[comm->size];
    level->coarser = ice_alloc(1, sizeof *level->coarser);
    level->coarser->first = ice_duplicate(aggregates.first, comm->size + 1, sizeof(ice_global));
    for (int r = 1; r < comm->size && total <= most_gathered_nodes(system); r++)
      level->coarser->first[r] = total;
    find_patterns(system, level, &aggregates, err);
  }
  ice_aggregates_free(&aggregates, system);
  return err->status;
}

/* The finest prolongator hardly changes with the Jacobian, and is the dearest, so it is made once.
 */
static void smooth_prolongator(ice_system *system, ice_level *level) {
  if (!level->position && level->is_smoothed) return;
  const ice_transfer job = transfer_of(system, level);
  ICE_EACH(system, smooth_prolongator, &job, job.a.n_rows);
  ice_matrix_share(&level->p, system);
  level->is_smoothed = true;
  if (level->position) return;
  ice_system_release(system, level->target);
  level->target = NULL;
}

/* Forms the coarser matrix R A P. */
static void galerkin_product(ice_hierarchy *hierarchy, ice_level *level) {
  ice_system *system = hierarchy->system;
  ice_matrix ap = level->ap;
  ap.rows.value = (float *)ice_hierarchy_workspace(hierarchy, ice_halo_length(&ap.ghost_entries) *
                                                                  ice_block_bytes(ap.rows.kind));
  const ice_algebra *algebra = system->backend->algebra;
  algebra->multiply(system->queue, &(ice_product){level->a.rows, level->p.rows, ap.rows});
  ice_matrix_share(&ap, system);
  algebra->multiply(system->queue, &(ice_product){level->r.rows, ap.rows, level->coarser->a.rows});
}

/* Power iteration falls short of the eigenvalue, so a margin is added. */
static void estimate_lambda_max(ice_system *system, ice_level *level, ice_error *err) {
  enum { ROUNDS = 8 };
  const double margin = 1.25, damping = 0.5;
  const ice_local n_rows = level->a.rows.n_rows, length = ice_halo_length(&level->a.columns);
  ice_power_iteration power = {ice_system_array(system, length, sizeof(ice_motion)),
                               level->first[system->comm->rank]};
  float *next = ice_system_array(system, length, sizeof(ice_motion));
  ICE_EACH(system, power_begin, &power, n_rows);
  double size = 0, size_before = 0;
  for (int left = ROUNDS; left > 0; left--) {
    ice_matrix_pass(&level->a, system, power.x,
                    (ice_pass){.inverse = level->inverse, .gain = (float)damping, .out = next});
    float *used = power.x;
    power.x = next;
    next = used;
    if (left > 2) continue;
    ICE_EACH(system, power_norm, &power, n_rows);
    size_before = size;
    size = ice_system_sum(system, err);
  }
  level->lambda_max = margin * (size_before > 0 ? fmax(sqrt(size / size_before) / damping, 1) : 1);
  ice_system_release(system, power.x);
  ice_system_release(system, next);
}

ice_status ice_hierarchy_coarsen(ice_hierarchy *hierarchy, bool reaggregate, ice_error *err) {
  ice_system *system = hierarchy->system;
  ice_level *level = &hierarchy->finest;
  ice_hierarchy_forget_recording(hierarchy);
  if (reaggregate) {
    drop_workspace(hierarchy);
    drop_coarser(system, level);
  }
  hierarchy->is_open = false;
  hierarchy->damping = 1;
  while (!err->status && !(reaggregate && add_coarser(hierarchy, level, err)) && level->coarser) {
    smooth_prolongator(system, level);
    galerkin_product(hierarchy, level);
    level = level->coarser;
    if (total_nodes(system, level) <= MOST_DENSE_NODES) {
      ice_system_release(system, level->dense);
      level->dense = ice_dense_inverse(system, &level->a.rows);
      break;
    }
    const ice_transfer job = transfer_of(system, level);
    ICE_EACH(system, invert_diagonal, &job, job.a.n_rows);
    if (reaggregate) estimate_lambda_max(system, level, err);
  }
  return ice_system_finish(system, NULL, err);
}

void ice_hierarchy_damp(ice_hierarchy *hierarchy) {
  ice_hierarchy_forget_recording(hierarchy);
  hierarchy->damping *= 0.5;
}

void ice_hierarchy_forget_recording(ice_hierarchy *hierarchy) {
  if (hierarchy->system->recorded == hierarchy) hierarchy->system->recorded = NULL;
}

void ice_hierarchy_replay(ice_hierarchy *hierarchy, void (*work)(ice_hierarchy *)) {
  ice_system *system = hierarchy->system;
  const ice_algebra *algebra = system->backend->algebra;
  if (!algebra->replay) {
    work(hierarchy);
    return;
  }
  if (system->recorded != hierarchy) {
    algebra->begin_recording(system->queue);
    work(hierarchy);
    algebra->end_recording(system->queue);
    system->recorded = hierarchy;
  }
  algebra->replay(system->queue);
}
