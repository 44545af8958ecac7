/* Sampling a raster at scattered points.
 *
 * A rank's points may lie anywhere. So they first go to the ranks block by block of the raster,
 * and each rank reads no more than the windows around the points that it has received. */
#include "io/raster/sample.h"
#include "base/hash.h"

ice_cell_mask ice_cell_mask_borrow(const ice_system *builder, const ice_cell_mask *mask) {
  const int64_t rows = mask->axis[1].count;
  ice_cell_mask there = *mask;
  for (ice_cell_axis *axis = there.axis; axis < there.axis + 2; axis++)
    axis->at = (double *)ice_system_borrow(builder, axis->at, axis->count, sizeof *axis->at);
  there.row_start =
      (int64_t *)ice_system_borrow(builder, mask->row_start, rows + 1, sizeof(int64_t));
  there.changes =
      (int64_t *)ice_system_borrow(builder, mask->changes, mask->row_start[rows], sizeof(int64_t));
  return there;
}

void ice_cell_mask_give_back(const ice_system *builder, const ice_cell_mask *borrowed) {
  const void *arrays[] = {borrowed->axis[0].at, borrowed->axis[1].at, borrowed->row_start,
                          borrowed->changes};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_give_back(builder, arrays[i]);
}

static ice_raster_job begin_job(const ice_raster *raster, const ice_system *builder,
                                const ice_vec2 *points, int64_t count) {
  ice_raster_job job = {.blocks_across = ice_raster_blocks_along(raster, 0),
                        .by_nearest = raster->by_nearest,
                        .has_mask = raster->mask != NULL,
                        .side = raster->side,
                        .points = points,
                        .count = (ice_local)count,
                        .block_of = ice_system_array(builder, count, sizeof *job.block_of)};
  for (int i = 0; i < 2; i++) {
    const ice_grid_axis *axis = &raster->axis[i];
    job.axis[i] = (ice_grid_lines){
        axis->count, ice_system_borrow(builder, axis->at, axis->count, sizeof *axis->at),
        axis->tolerance};
  }
  if (raster->mask) job.mask = ice_cell_mask_borrow(builder, raster->mask);
  return job;
}

static void end_job(const ice_system *builder, const ice_raster_job *job) {
  ice_system_release(builder, job->block_of);
  ice_system_release(builder, job->order);
  for (int i = 0; i < 2; i++) ice_system_give_back(builder, job->axis[i].at);
  ice_cell_mask_give_back(builder, &job->mask);
}

/* Gives each rank a run of blocks, with about as many points as any other rank gets. A block at
 * the end of a run is shared. */
static ice_route route_by_block(const ice_raster *raster, const ice_system *host,
                                const ice_vec2 *points, int64_t count) {
  const ice_comm *comm = host->comm;
  const int64_t n_blocks = ice_raster_n_blocks(raster);
  const ice_raster_job job = begin_job(raster, host, points, count);
  ICE_EACH(host, find_block, &job, job.count);
  int64_t *before = ice_alloc(n_blocks + 1, sizeof *before);
  for (int64_t p = 0; p < count; p++) before[job.block_of[p] + 1]++;
  ice_comm_sum(comm, before, n_blocks + 1);
  for (int64_t block = 0; block < n_blocks; block++) before[block + 1] += before[block];

  int64_t *place = ice_alloc(count, sizeof *place);
#pragma omp parallel for
  for (int64_t p = 0; p < count; p++) {
    const int64_t *run = &before[job.block_of[p]];
    place[p] = run[0] + (int64_t)(ice_hash(comm->rank, p) % (uint64_t)(run[1] - run[0]));
  }
  const ice_route route = ice_route_to_slabs(comm, before[n_blocks], place, 1, count);
  free(place);
  free(before);
  end_job(host, &job);
  return route;
}

/* Gives the job its order. Returns the use of each block, on the host; the caller frees that. */
static ice_block_use *sort_by_block(const ice_system *builder, ice_raster_job *job,
                                    int64_t n_blocks) {
  job->blocks = ice_system_array(builder, n_blocks, sizeof *job->blocks);
  if (n_blocks > 1) job->keys = ice_system_array(builder, job->count, sizeof *job->keys);
  ICE_EACH(builder, find_block, job, job->count);
  if (n_blocks > 1)
    job->order =
        builder->backend->order(builder->queue, job->keys, job->count, 1 + ilogb((double)n_blocks));
  ICE_EACH(builder, end_block, job, job->count);
  return ice_builder_fetch(builder, job->blocks, n_blocks, sizeof *job->blocks);
}

static ice_window window_of_use(const ice_raster *raster, int64_t block, const ice_block_use *use) {
  ice_window window = ice_raster_block(raster, block);
  for (int i = 0; i < 2; i++) {
    const int64_t unused = ICE_RASTER_BLOCK - use->backwards[i];
    window.first[i] += unused;
    window.count[i] = use->forwards[i] + 1 - unused;
  }
  return window;
}

static void sample_by_block(const ice_raster *raster, const ice_system *builder,
                            ice_raster_job *job, ice_error *err) {
  const int64_t n_blocks = ice_raster_n_blocks(raster);
  ice_block_use *uses = sort_by_block(builder, job, n_blocks);
  for (int64_t block = 0; block < n_blocks && !err->status; block++) {
    if (uses[block].end == 0) continue;
    ice_window window = window_of_use(raster, block, &uses[block]);
    ice_raster_read(raster, &window, err);
    memcpy(job->corner, window.first, sizeof job->corner);
    job->width = window.count[0];
    job->window =
        ice_builder_send(builder, window.values, window.count[0] * window.count[1], sizeof(double));
    ICE_EACH(builder, sample_window, job, (ice_local)uses[block].end - job->first);
    ice_system_release(builder, job->window);
    job->first = (ice_local)uses[block].end;
  }
  free(uses);
}

/* The search for the nearest data reads block after block, and is left to the host. */
static void fill_gaps(const ice_raster *raster, const ice_system *builder, ice_raster_job *job,
                      ice_error *err) {
  ice_vec2 *points = ice_builder_show(builder, (void *)job->points, job->count, sizeof *points);
  double *values = ice_builder_fetch(builder, job->values, job->count, sizeof *values);
  ice_raster_fill_gaps(raster, points, job->count, values, err);
  job->values = ice_builder_send(builder, values, job->count, sizeof *values);
  if (points != job->points) free(points);
}

static double *sample_here(const ice_raster *raster, const ice_system *builder,
                           const ice_vec2 *points, int64_t count, bool fill_from_nearest,
                           ice_error *err) {
  ice_raster_job job = begin_job(raster, builder, points, count);
  job.values = ice_system_array(builder, count, sizeof *job.values);
  job.meets_gaps = ice_system_array(builder, 1, sizeof *job.meets_gaps);
  sample_by_block(raster, builder, &job, err);
  ice_local *meets_gaps = ice_builder_fetch(builder, job.meets_gaps, 1, sizeof *meets_gaps);
  if (fill_from_nearest && *meets_gaps && !err->status) fill_gaps(raster, builder, &job, err);
  free(meets_gaps);
  end_job(builder, &job);
  return job.values;
}

double *ice_raster_sample(const ice_raster *raster, const ice_system *builder,
                          const ice_vec2 *points, int64_t count, bool fill_from_nearest,
                          ice_error *err) {
  if (builder->comm->size == 1)
    return sample_here(raster, builder, points, count, fill_from_nearest, err);
  ice_route route = route_by_block(raster, builder, points, count);
  ice_vec2 *received =
      ice_route_send(&route, ice_duplicate(points, count, sizeof *points), sizeof *points);
  double *values = sample_here(raster, builder, received, route.n_received, fill_from_nearest, err);
  free(received);
  values = ice_route_reply(&route, values, sizeof *values);
  ice_route_free(&route);
  ice_agree(builder->comm, err);
  return values;
}
