/* Filling the gaps of a raster from the nearest data.
 *
 * The search widens in rounds. Each reads the blocks that have come within reach of some point and
 * might still hold nearer data than it has found, so that only one block is in memory at a time. */
#include "base/memory.h"
#include "io/raster/sample.h"

#include <math.h>

typedef struct {
  ice_vec2 at;
  double *value;
  double distance;    /* squared, to the nearest data so far [m^2] */
  int64_t grid_point; /* which that is, counting along x first */
} gap_point;

/* The window of a block, and for each of its grid points, the nearest columns that have data in
 * the same row: at or before it, and at or after it. They are -1 where there is none. */
typedef struct {
  ice_window window;
  int16_t (*data_at)[2];
} searchable;

static double beyond(const ice_raster *raster, const ice_window *window, int axis, double at) {
  const double *lines = raster->axis[axis].at + window->first[axis];
  return fmax(0, fmax(lines[0] - at, at - lines[window->count[axis] - 1]));
}

static double squared_distance(const ice_raster *raster, const ice_window *window, ice_vec2 at) {
  const double dx = beyond(raster, window, 0, at.x), dy = beyond(raster, window, 1, at.y);
  return dx * dx + dy * dy;
}

/* Returns whether the block has any data. */
static bool index_rows(searchable *block) {
  const int width = (int)block->window.count[0];
  block->data_at = ice_alloc(width * block->window.count[1], sizeof *block->data_at);
  bool has_data = false;
  for (int64_t row = 0; row < block->window.count[1]; row++) {
    const double *values = block->window.values + row * width;
    int16_t before = -1, after = -1;
    for (int i = 0, back = width - 1; i < width; i++, back--) {
      if (!isnan(values[i])) before = (int16_t)i;
      if (!isnan(values[back])) after = (int16_t)back;
      block->data_at[row * width + i][0] = before;
      block->data_at[row * width + back][1] = after;
    }
    has_data |= before >= 0;
  }
  return has_data;
}

/* Tries the data on either side of a column. False if the whole row is too far away. */
static bool search_row(const ice_raster *raster, const searchable *block, int64_t row,
                       int64_t column, gap_point *s) {
  const ice_window *window = &block->window;
  const int64_t width = window->count[0];
  const double dy = raster->axis[1].at[window->first[1] + row] - s->at.y;
  if (dy * dy > s->distance) return false;
  for (int side = 0; side < 2; side++) {
    const int found = block->data_at[row * width + ice_min(column + side, width - 1)][side];
    if (found < 0) continue;
    const double dx = raster->axis[0].at[window->first[0] + found] - s->at.x;
    const double distance = dx * dx + dy * dy;
    const int64_t grid_point =
        (window->first[1] + row) * raster->axis[0].count + window->first[0] + found;
    if (distance > s->distance || (distance == s->distance && grid_point > s->grid_point)) continue;
    s->distance = distance;
    s->grid_point = grid_point;
    *s->value = window->values[row * width + found];
  }
  return true;
}

static void search(const ice_raster *raster, const searchable *block, gap_point *s) {
  const ice_window *window = &block->window;
  if (squared_distance(raster, window, s->at) > s->distance) return;
  int64_t start[2];
  for (int i = 0; i < 2; i++) {
    const int64_t cell = ice_grid_cell(&raster->axis[i], i ? s->at.y : s->at.x);
    start[i] = ice_max(0, ice_min(cell - window->first[i], window->count[i] - 1));
  }
  search_row(raster, block, start[1], start[0], s);
  bool down = true, up = true;
  for (int64_t k = 1; down || up; k++) {
    down = down && start[1] - k >= 0 && search_row(raster, block, start[1] - k, start[0], s);
    up = up && start[1] + k < window->count[1] &&
         search_row(raster, block, start[1] + k, start[0], s);
  }
}

static bool is_wanted(const ice_raster *raster, const ice_window *window, const gap_point *gaps,
                      int64_t count, double reach) {
  bool wanted = false;
#pragma omp parallel for reduction(|| : wanted)
  for (int64_t i = 0; i < count; i++)
    wanted = wanted ||
             squared_distance(raster, window, gaps[i].at) <= fmin(gaps[i].distance, reach * reach);
  return wanted;
}

static void visit(const ice_raster *raster, ice_window window, gap_point *gaps, int64_t count,
                  ice_error *err) {
  searchable block = {.window = window};
  if (!ice_raster_read(raster, &block.window, err) && index_rows(&block)) {
#pragma omp parallel for schedule(dynamic, 256)
    for (int64_t i = 0; i < count; i++) search(raster, &block, &gaps[i]);
  }
  free(block.data_at);
  free(block.window.values);
}

ice_status ice_raster_fill_gaps(const ice_raster *raster, const ice_vec2 *points, int64_t count,
                                double *values, ice_error *err) {
  int64_t n_gaps = 0;
#pragma omp parallel for reduction(+ : n_gaps)
  for (int64_t p = 0; p < count; p++) n_gaps += isnan(values[p]) != 0;
  gap_point *gaps = ice_alloc(n_gaps, sizeof *gaps);
  for (int64_t p = 0, listed = 0; listed < n_gaps; p++)
    if (isnan(values[p])) gaps[listed++] = (gap_point){points[p], &values[p], INFINITY, 0};

  const int64_t n_blocks = ice_raster_n_blocks(raster);
  bool *visited = ice_alloc(n_blocks, sizeof *visited);
  double reach = 8 * (raster->axis[0].at[1] - raster->axis[0].at[0]); /* [m] */
  for (int64_t n_left = n_blocks; n_gaps > 0 && n_left > 0 && !err->status;) {
    for (int64_t block = 0; block < n_blocks && !err->status; block++) {
      const ice_window window = ice_raster_block(raster, block);
      if (visited[block] || !is_wanted(raster, &window, gaps, n_gaps, reach)) continue;
      visit(raster, window, gaps, n_gaps, err);
      visited[block] = true;
      n_left--;
    }
    const int64_t n_before = n_gaps;
    n_gaps = 0;
    for (int64_t i = 0; i < n_before; i++)
      if (gaps[i].distance > reach * reach) gaps[n_gaps++] = gaps[i];
    reach *= 4;
  }
  free(visited);
  free(gaps);
  return err->status;
}
