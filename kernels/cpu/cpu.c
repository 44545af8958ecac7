/* The cpu back end: threads take tiles, each of which fits in a core's cache. */
#include "backend/algebra.h"
#include "backend/host.h"
#include "base/memory.h"
#include "cpu/vector.h"

#include <omp.h>
#include <stdio.h>

struct ice_operator {
  ice_host_operator host;
  ice_tiled tiled;
  const ice_vector_loops *loops;
  int n_threads;
  ice_staged_tile *staged; /* for each thread */
};

static const ice_vector_loops *best_loops(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return &ice_vector_avx2;
#endif
  return &ice_vector_baseline;
}

static ice_status open_device(const ice_comm *comm, int number, ice_device *device,
                              ice_error *err) {
  (void)comm, (void)number;
  const int threads = omp_get_max_threads();
  *device = (ice_device){.free_bytes = INFINITY};
  snprintf(device->description, sizeof device->description, "%d thread%s with %s", threads,
           threads == 1 ? "" : "s", best_loops()->instructions);
  return err->status;
}

static void prepare_tile(const ice_tiled *tiled, ice_tile *tile) {
  tile->content = 0;
  for (int e = 0; e < tile->n_elements; e++)
    tile->content |= ice_prepare_element(tiled, tile, tile->first_element + e);
  for (int v = 0; v < tile->n_owned; v++)
    if (tiled->constraint[tile->first_node + v] != ICE_FREE) tile->content |= ICE_HAS_CONSTRAINTS;
}

static void prepare(ice_operator *op) {
  ice_tiled_bind(&op->tiled, op->host.sheet, &ice_backend_cpu, op->host.queue);
  const ice_tile_plan *plan = &op->tiled.plan;
#pragma omp parallel for if (plan->n_tiles > 1)
  for (ice_local t = 0; t < plan->n_tiles; t++) prepare_tile(&op->tiled, &plan->tiles[t]);
}

static ice_operator *create(ice_queue *queue, const ice_domain *domain, const ice_tile_plan *plan,
                            const ice_sheet *sheet) {
  ice_operator *op = ice_alloc(1, sizeof *op);
  *op = (ice_operator){{queue, domain, sheet}, .tiled.plan = *plan, .loops = best_loops()};
  op->tiled.plan.tiles = ice_duplicate(plan->tiles, plan->n_tiles, sizeof *plan->tiles);
  op->n_threads = (int)ice_max(1, ice_min(omp_get_max_threads(), plan->n_tiles));
  op->staged = ice_alloc(op->n_threads, sizeof *op->staged);
  for (int i = 0; i < op->n_threads; i++)
    op->staged[i] = (ice_staged_tile){ice_alloc(plan->largest.nodes, sizeof(ice_vec2)),
                                      ice_alloc(plan->largest.nodes, sizeof(ice_vec2)),
                                      ice_alloc(plan->largest.nodes, sizeof(ice_vec2)),
                                      ice_alloc(plan->largest.nodes, sizeof(ice_balance)),
                                      ice_alloc(plan->largest.nodes, sizeof(ice_local))};
  return op;
}

static void destroy(ice_operator *op) {
  for (int i = 0; i < op->n_threads; i++) {
    free(op->staged[i].position);
    free(op->staged[i].velocity);
    free(op->staged[i].before);
    free(op->staged[i].balance);
    free(op->staged[i].node);
  }
  free(op->staged);
  for (int q = 0; q < 3; q++) {
    free(op->tiled.strength[q]);
    free(op->tiled.limit[q]);
  }
  free(op->tiled.stiffness);
  free(op->tiled.column_stiffness);
  free(op->tiled.gamma);
  free(op->tiled.inverse_n);
  free(op->tiled.inverse_m);
  free(op->tiled.plan.tiles);
  free(op);
}

static void stage_vectors(ice_vec2 *to, const ice_vec2 *from, const ice_tile_plan *plan,
                          const ice_tile *tile) {
  memcpy(to, from + tile->first_node, tile->n_owned * sizeof *from);
  for (int h = 0; h < tile->n_halo; h++)
    to[tile->n_owned + h] = from[plan->halo[tile->first_halo + h]];
}

static ice_staged_tile stage(const ice_operator *op, const ice_tile *tile,
                             const ice_vec2 *velocity) {
  const ice_staged_tile staged = op->staged[omp_get_thread_num()];
  stage_vectors(staged.position, op->tiled.position, &op->tiled.plan, tile);
  stage_vectors(staged.velocity, velocity, &op->tiled.plan, tile);
  return staged;
}

static void add_pieces(const ice_tiled *tiled, const ice_tile *tile, const ice_vec2 *velocity,
                       ice_balance *balance) {
  const bool shears = ice_shears(&tiled->glacier.physics);
  for (ice_local e = tile->first_element; e < tile->first_element + tile->n_elements; e++) {
    ice_resistance drag;
    if (!ice_piecewise_resistance(tiled, tile, e, shears, velocity, &drag)) continue;
    for (int i = 0; i < 3; i++)
      ice_balance_add(&balance[tiled->plan.corners[i][e].vertex], &drag, i);
  }
}

static void sweep_tile(ice_operator *op, const ice_tile *tile, const ice_sweep *sweep) {
  const ice_tiled *tiled = &op->tiled;
  const ice_staged_tile staged = stage(op, tile, sweep->velocity);
  for (int v = 0; v < tile->n_owned + tile->n_halo; v++)
    staged.balance[v] = (ice_balance){
        .residual = v < tile->n_owned ? tiled->load[tile->first_node + v] : (ice_vec2){0, 0}};
  op->loops->add_elements(tiled, tile, staged);
  if (tile->content & ICE_HAS_PIECES) add_pieces(tiled, tile, sweep->velocity, staged.balance);

  double sums[ICE_SWEEP_SUMS] = {0};
  op->loops->relax(tiled, tile, staged, sweep, sweep->measure ? sums : NULL);
  if (sweep->measure) ice_host_add_sums(op->host.queue, sums, ICE_SWEEP_SUMS);
}

static void gather(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only) {
  ice_host_gather(&op->host, &op->tiled.plan, loop, job, only);
}

static void sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep) {
  const ice_tile_plan *plan = &op->tiled.plan;
  const ice_local first = tiles == ICE_BORDER_TILES ? 0 : plan->n_border;
  const ice_local end = tiles == ICE_BORDER_TILES ? plan->n_border : plan->n_tiles;
#pragma omp parallel for schedule(guided) num_threads(op->n_threads) if (end - first > 1)
  for (ice_local t = first; t < end; t++)
    if (plan->tiles[t].content & ICE_HAS_ICE) sweep_tile(op, &plan->tiles[t], sweep);
}

static void assemble(ice_operator *op, const ice_jacobian *job) {
#pragma omp parallel for schedule(guided) num_threads(op->n_threads)
  for (ice_local t = 0; t < op->tiled.plan.n_tiles; t++) {
    const ice_tile *tile = &op->tiled.plan.tiles[t];
    const ice_staged_tile staged = stage(op, tile, job->velocity);
    stage_vectors(staged.before, job->before, &op->tiled.plan, tile);
    op->loops->assemble(&op->tiled, tile, staged, job);
  }
}

static void multiply(ice_queue *queue, const ice_product *job) {
  (void)queue;
  enum { ROWS = 32 };
  const ice_vector_loops *loops = best_loops();
  const ice_local n_rows = job->out.n_rows;
#pragma omp parallel for if (job->left.n_entries > ICE_WORTH_THREADS)
  for (ice_local first = 0; first < n_rows; first += ROWS)
    loops->multiply_rows(job, first, (ice_local)ice_min(first + ROWS, n_rows));
}

static void pass(ice_operator *op, ice_tile_set tiles, const ice_pass *job) {
  enum { ROWS = 64 };
  const ice_local n_rows = tiles == ICE_BORDER_TILES ? job->matrix.n_rows : 0;
#pragma omp parallel for if (n_rows && job->matrix.n_entries > 2 * ICE_WORTH_THREADS)
  for (ice_local first = 0; first < n_rows; first += ROWS)
    op->loops->pass_rows(job, first, (ice_local)ice_min(first + ROWS, n_rows));
}

static void smooth(ice_operator *op, ice_tile_set patches, const ice_patch_smoothing *job) {
  const ice_patch_range range = ice_patches_in(&job->a, patches);
#pragma omp parallel for if (range.end - range.first > 2)
  for (ice_local p = range.first; p < range.end; p++) op->loops->smooth(job, job->a.patches[p]);
}

static double bytes_per_sweep(ice_operator *op) {
  double bytes = 0;
  for (ice_local t = 0; t < op->tiled.plan.n_tiles; t++)
    bytes += ice_tile_traffic(&op->tiled, &op->tiled.plan.tiles[t]);
  return bytes;
}

static const ice_algebra algebra = {.list_triangles = ice_host_list_triangles,
                                    .assemble = assemble,
                                    .multiply = multiply,
                                    .pass = pass,
                                    .smooth = smooth};

const ice_backend ice_backend_cpu = {.name = "cpu",
                                     .tile_size = 1024,
                                     .open = open_device,
                                     .create = create,
                                     .destroy = destroy,
                                     .gather = gather,
                                     .prepare = prepare,
                                     .sweep = sweep,
                                     .bytes_per_sweep = bytes_per_sweep,
                                     .algebra = &algebra,
                                     ICE_HOST_ENTRIES};
