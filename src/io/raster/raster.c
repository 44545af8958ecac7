#include "io/raster/raster.h"

#include "base/memory.h"
#include "io/format.h"

#include <math.h>

static ice_packing packing_of(const ice_dataset *dataset, const ice_raster_options *options) {
  ice_packing packing = ice_packing_of(dataset);
  packing.absurd = ICE_ABSURD;
  if (options->has_missing) {
    ice_packing_add_gap(&packing, dataset, options->missing);
  } else {
    ice_packing_add_default_fill(&packing, dataset);
    ice_packing_add_usual_gaps(&packing, dataset);
  }
  return packing;
}

static ice_status open_numbers(ice_dataset *dataset, const ice_comm *comm, const char *path,
                               const char *variable, ice_error *err) {
  *dataset = (ice_dataset){0};
  ice_format format;
  if (!ice_format_detect(comm, path, &format, err) &&
      !ice_dataset_open(dataset, path, format, variable, err) && dataset->type == ICE_NO_NUMBERS)
    ice_fail(err, ICE_BAD_INPUT, "%s: %s does not hold numbers; store integers or floats", path,
             variable);
  return ice_agree(comm, err);
}

ice_status ice_raster_open(ice_raster *raster, const ice_comm *comm, const char *path,
                           const char *variable, const ice_raster_options *options,
                           ice_error *err) {
  *raster = (ice_raster){.step_axis = -1};
  if (open_numbers(&raster->dataset, comm, path, variable, err)) return err->status;
  raster->packing = packing_of(&raster->dataset, options);
  raster->by_nearest = options->sampling == ICE_SAMPLE_NEAREST;
  ice_raster_read_axes(raster, options, err);
  return ice_agree(comm, err);
}

void ice_raster_close(ice_raster *raster) {
  ice_dataset_close(&raster->dataset);
  for (int i = 0; i < 2; i++) free(raster->axis[i].at);
  *raster = (ice_raster){0};
}

static bool is_beside_triangles(const ice_dataset *dataset) {
  ice_dataset triangles;
  const bool found = ice_dataset_open_beside(&triangles, dataset, "triangles");
  ice_dataset_close(&triangles);
  return found;
}

ice_status ice_raster_detect(const ice_mesh *mesh, const char *path, const char *variable,
                             const ice_raster_options *options, bool *is_raster, ice_error *err) {
  ice_dataset dataset;
  *is_raster = false;
  if (!open_numbers(&dataset, mesh->comm, path, variable, err)) {
    const ice_long_axes axes = ice_dataset_long_axes(&dataset);
    const int64_t length = axes.count ? dataset.shape[axes.last] : 1;
    const bool fits_mesh = length == mesh->nodes.total || length == mesh->faces.total;
    const bool could_be = axes.count > 1 && !is_beside_triangles(&dataset);
    *is_raster = could_be && ice_raster_has_axes(&dataset, options);
    if (could_be && !*is_raster && !fits_mesh)
      ice_dataset_refuse_shape(&dataset, err,
                               "but the mesh has %" PRId64 " nodes and %" PRId64
                               " faces, and " ICE_NO_AXES_FOUND,
                               mesh->nodes.total, mesh->faces.total);
    const int time_axis = ice_lone_time_axis(&dataset);
    if (time_axis >= 0) *is_raster = !fits_mesh || dataset.dimensions[time_axis];
  }
  ice_dataset_close(&dataset);
  return err->status;
}

ice_window ice_raster_block(const ice_raster *raster, int64_t block) {
  const int64_t across = ice_raster_blocks_along(raster, 0);
  ice_window window = {
      .first = {block % across * ICE_RASTER_BLOCK, block / across * ICE_RASTER_BLOCK}};
  for (int i = 0; i < 2; i++)
    window.count[i] = ice_min(ICE_RASTER_BLOCK, raster->axis[i].count - window.first[i]);
  return window;
}

ice_status ice_raster_read(const ice_raster *raster, ice_window *window, ice_error *err) {
  const ice_dataset *dataset = &raster->dataset;
  int64_t start[ICE_MOST_AXES] = {0}, count[ICE_MOST_AXES], stride[2] = {0}, origin = 0;
  for (int axis = 0; axis < dataset->rank; axis++) count[axis] = 1;
  if (raster->step_axis >= 0) start[raster->step_axis] = raster->step;
  for (int i = 0; i < 2 && !raster->is_uniform; i++) {
    const ice_grid_axis *axis = &raster->axis[i];
    count[axis->stored_axis] = window->count[i];
    start[axis->stored_axis] =
        axis->reversed ? axis->count - window->first[i] - window->count[i] : window->first[i];
    stride[i] = axis->stored_axis > raster->axis[1 - i].stored_axis ? 1 : window->count[1 - i];
    if (!axis->reversed) continue;
    origin += (window->count[i] - 1) * stride[i];
    stride[i] = -stride[i];
  }

  const int64_t width = window->count[0], height = window->count[1];
  double *stored = ice_alloc(width * height, sizeof *stored);
  window->values = ice_alloc(width * height, sizeof *window->values);
  dataset->read(dataset, start, count, stored, err);
#pragma omp parallel for
  for (int64_t j = 0; j < height; j++)
    for (int64_t i = 0; i < width; i++)
      window->values[j * width + i] =
          ice_unpack(&raster->packing, stored[origin + i * stride[0] + j * stride[1]]);
  free(stored);
  return err->status;
}
