#include "io/raster.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/raster_axes.h"
#include "io/time_axis.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* No quantity of ours comes near this, but fills do: netCDF's 9.97e36, CMIP's 1e20, -3.4e38. */
static const double ABSURD = 1e20;

/* An attribute may have more digits than the values that it is compared with. */
static double as_stored(const ice_dataset *dataset, double number) {
  return dataset->type == ICE_FLOATS && dataset->bytes == 4 ? (float)number : number;
}

static void add_gap(ice_packing *packing, const ice_dataset *dataset, double number) {
  if (!isnan(number) && packing->n_gaps < ICE_COUNT(packing->gaps))
    packing->gaps[packing->n_gaps++] = as_stored(dataset, number);
}

const double ice_usual_gaps[] = {-9999,  -9999.9, -99999,      -999999,    -32767,
                                 -32768, -2e9,    -2147483647, -2147483648};

/* Integers may use their whole range, so theirs are guessed only if nothing else is known. */
static void guess_gaps(ice_packing *packing, const ice_dataset *dataset, bool is_packed) {
  const bool has_integers = dataset->type == ICE_INTEGERS;
  const bool has_shorts = has_integers && dataset->bytes == 2;
  if (has_integers && packing->n_gaps > 0) return;
  if (has_integers && is_packed) { /* only what netCDF leaves where nothing was written */
    add_gap(packing, dataset, has_shorts ? -32767 : -2147483647);
    return;
  }
  for (int i = 0; i < ICE_USUAL_GAPS && packing->wrap == 0; i++)
    add_gap(packing, dataset, ice_usual_gaps[i]);
  if (has_shorts) {
    add_gap(packing, dataset, INT16_MAX);
    add_gap(packing, dataset, UINT16_MAX);
  }
}

static void find_gaps(ice_packing *packing, const ice_dataset *dataset,
                      const ice_raster_options *options, bool is_packed) {
  static const char *const declarations[] = {"_FillValue", "missing_value", "FillValue",
                                             "nodata",     "NoData",        "nodatavals"};
  const int most_in_one = 8;
  if (options->has_missing) add_gap(packing, dataset, options->missing);
  for (int k = 0; k < ICE_COUNT(declarations); k++)
    for (int i = 0; i < most_in_one; i++)
      add_gap(packing, dataset,
              ice_attributes_number(&dataset->attributes, declarations[k], i, NAN));
  if (!options->has_missing) guess_gaps(packing, dataset, is_packed);
}

static ice_packing packing_of(const ice_dataset *dataset, const ice_raster_options *options) {
  const ice_attributes *stated = &dataset->attributes;
  ice_packing packing = {.least = ice_attributes_number(stated, "valid_min", 0, -INFINITY),
                         .most = ice_attributes_number(stated, "valid_max", 0, INFINITY),
                         .scale = ice_attributes_number(stated, "scale_factor", 0, 1),
                         .offset = ice_attributes_number(stated, "add_offset", 0, 0)};
  const bool is_packed = packing.scale != 1 || packing.offset != 0;
  packing.least =
      as_stored(dataset, ice_attributes_number(stated, "valid_range", 0, packing.least));
  packing.most = as_stored(dataset, ice_attributes_number(stated, "valid_range", 1, packing.most));
  if (is_packed) { /* products disagree on whether their range is packed too */
    packing.least = -INFINITY;
    packing.most = INFINITY;
  }
  if (dataset->type == ICE_INTEGERS &&
      strcasecmp(ice_attributes_text(stated, "_Unsigned"), "true") == 0)
    packing.wrap = ldexp(1, 8 * dataset->bytes);
  if (packing.most < 0) packing.most += packing.wrap;
  find_gaps(&packing, dataset, options, is_packed);
  return packing;
}

static double unpack(const ice_packing *packing, double stored) {
  const double meant = stored < 0 ? stored + packing->wrap : stored;
  for (int i = 0; i < packing->n_gaps; i++)
    if (stored == packing->gaps[i] || meant == packing->gaps[i]) return NAN;
  if (!(meant >= packing->least && meant <= packing->most && fabs(meant) < ABSURD)) return NAN;
  return meant * packing->scale + packing->offset;
}

/* Whether its numbers are labels, between which there is nothing to interpolate. */
static bool is_mask(const ice_raster *raster) {
  static const char *const endings[] = {"mask", "basins", "basinnumber"};
  const ice_dataset *dataset = &raster->dataset;
  const size_t length = strlen(dataset->name);
  for (int i = 0; i < ICE_COUNT(endings); i++)
    if (length >= strlen(endings[i]) &&
        strcasecmp(dataset->name + length - strlen(endings[i]), endings[i]) == 0)
      return true;
  return ice_attributes_find(&dataset->attributes, "flag_values") ||
         ice_attributes_find(&dataset->attributes, "flag_meanings") ||
         (dataset->bytes == 1 && raster->packing.scale == 1);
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
  raster->by_nearest =
      options->sampling ? options->sampling == ICE_SAMPLE_NEAREST : is_mask(raster);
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

static void refuse_neither(const ice_dataset *dataset, const ice_mesh *mesh, ice_error *err) {
  char *complaint = ice_text_format("but the mesh has %" PRId64 " nodes and %" PRId64
                                    " faces, and " ICE_NO_AXES_FOUND,
                                    mesh->nodes.total, mesh->faces.total);
  ice_dataset_refuse_shape(dataset, complaint, err);
  free(complaint);
}

ice_status ice_raster_detect(const ice_mesh *mesh, const char *path, const char *variable,
                             const ice_raster_options *options, bool *is_raster, ice_error *err) {
  ice_dataset dataset;
  *is_raster = false;
  if (!open_numbers(&dataset, mesh->comm, path, variable, err)) {
    int n_long_axes = 0;
    int64_t length = 1;
    for (int axis = 0; axis < dataset.rank; axis++)
      if (dataset.shape[axis] > 1) {
        n_long_axes++;
        length = dataset.shape[axis];
      }
    const bool fits_mesh = length == mesh->nodes.total || length == mesh->faces.total;
    const bool could_be = n_long_axes > 1 && !is_beside_triangles(&dataset);
    *is_raster = could_be && ice_raster_has_axes(&dataset, options);
    if (could_be && !*is_raster && !fits_mesh) refuse_neither(&dataset, mesh, err);
    const int time_axis = ice_lone_time_axis(&dataset);
    if (time_axis >= 0) *is_raster = !fits_mesh || dataset.dimensions[time_axis];
  }
  ice_dataset_close(&dataset);
  return err->status;
}

ice_attributes ice_raster_projection(const ice_raster *raster) {
  const char *stated = ice_attributes_text(&raster->dataset.attributes, "grid_mapping");
  char *name = ice_text_format("%.*s", (int)strcspn(stated, ": "), stated); /* "crs: x y" too */
  ice_attributes projection = {0};
  ice_dataset mapping;
  if (*name && ice_dataset_open_beside(&mapping, &raster->dataset, name)) {
    projection = mapping.attributes;
    mapping.attributes = (ice_attributes){0};
    ice_dataset_close(&mapping);
  }
  free(name);
  return projection;
}

double ice_raster_read_uniform(const ice_raster *raster, ice_error *err) {
  int64_t start[ICE_MOST_AXES] = {0}, count[ICE_MOST_AXES];
  for (int axis = 0; axis < raster->dataset.rank; axis++) count[axis] = 1;
  start[raster->step_axis] = raster->step;
  double stored = NAN;
  raster->dataset.read(&raster->dataset, start, count, &stored, err);
  return unpack(&raster->packing, stored);
}

ice_status ice_raster_read(const ice_raster *raster, ice_window *window, ice_error *err) {
  const ice_dataset *dataset = &raster->dataset;
  int64_t start[ICE_MOST_AXES] = {0}, count[ICE_MOST_AXES], stride[2], origin = 0;
  for (int axis = 0; axis < dataset->rank; axis++) count[axis] = 1;
  if (raster->step_axis >= 0) start[raster->step_axis] = raster->step;
  for (int i = 0; i < 2; i++) {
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
          unpack(&raster->packing, stored[origin + i * stride[0] + j * stride[1]]);
  free(stored);
  return err->status;
}
