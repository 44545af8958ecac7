#include "io/result_file.h"

#include "io/input.h"

#include <math.h>

static const struct {
  const char *ours, *issm;
} outbin_names[] = {{"vx", "Vx"},
                    {"vy", "Vy"},
                    {"thickness", "Thickness"},
                    {"surface", "Surface"},
                    {"base", "Base"},
                    {"bed", "Bed"},
                    {"ocean_levelset", "MaskOceanLevelset"},
                    {"ice_levelset", "MaskIceLevelset"}};

static void open_outbin(ice_result_file *file, ice_error *err) {
  ice_mapping_open(&file->outbin, file->path, err);
  const ice_outbin_steps steps = ice_outbin_finished(file->outbin, INFINITY);
  file->is_in_time = steps.size > 0;
  file->finished = (ice_mapping){file->outbin.bytes, steps.size ? steps.size : file->outbin.size};
  file->is_unfinished = file->finished.size < file->outbin.size;
  file->time = steps.time;
  if (file->is_in_time && !steps.count)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: its run has not finished any step; wait for it, or run it again", file->path);
  for (int i = 0; i < ICE_COUNT(outbin_names) && !file->n_nodes; i++)
    file->n_nodes = ice_outbin_find(file->finished, file->path, outbin_names[i].issm, err).length;
  if (!file->n_nodes)
    ice_fail(err, ICE_BAD_INPUT, "%s: it holds no velocity or geometry; request Vx and Vy of ISSM",
             file->path);
}

static void open_hdf5(ice_result_file *file, ice_error *err) {
  if (ice_hdf5_open(&file->hdf5, file->path, 1, err)) return;
  ice_hdf5_count(&file->hdf5, &file->n_nodes, &file->n_faces, err);
  file->stated_year = ice_hdf5_get_number(file->hdf5.id, "seconds_per_year", 0);
  file->unconverged = ice_hdf5_get_number(file->hdf5.id, "converged", 1) == 0;
  file->is_in_time = file->hdf5.n_steps > 0;
  file->is_unfinished = file->hdf5.n_done < file->hdf5.n_steps;
  if (!file->is_in_time || !ice_hdf5_has(&file->hdf5, "year")) return;
  ice_variable years;
  ice_variable_open(&years, &file->hdf5, "year", err);
  ice_variable_read(&years, years.length - 1, 1, &file->time, err);
  ice_variable_close(&years);
  file->time *= file->stated_year;
}

ice_status ice_result_open(ice_result_file *file, const char *path, ice_error *err) {
  *file = (ice_result_file){.path = path};
  ice_format format;
  if (ice_format_detect(&ice_comm_alone, path, &format, err)) return err->status;
  file->is_outbin = format == ICE_FORMAT_OUTBIN;
  if (file->is_outbin)
    open_outbin(file, err);
  else if (format == ICE_FORMAT_HDF5)
    open_hdf5(file, err);
  else
    ice_fail(err, ICE_BAD_INPUT,
             "%s: this is %s, not a result; run or convert it, and compare that", path,
             format == ICE_FORMAT_ISSM             ? "an ISSM model"
             : format == ICE_FORMAT_CLASSIC_NETCDF ? "netCDF-3"
             : format == ICE_FORMAT_GMSH           ? "a Gmsh mesh"
                                                   : "text");
  return err->status;
}

void ice_result_close(ice_result_file *file) {
  ice_mapping_close(&file->outbin);
  ice_hdf5_close(&file->hdf5);
}

static ice_outbin_field find_record(const ice_result_file *file, const char *name, ice_error *err) {
  for (int i = 0; i < ICE_COUNT(outbin_names); i++) {
    if (strcmp(outbin_names[i].ours, name) != 0) continue;
    const char *issm = outbin_names[i].issm;
    const ice_outbin_field record = ice_outbin_find(file->finished, file->path, issm, err);
    if (!record.values || record.length == file->n_nodes) return record;
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s has %" PRId64 " values, but other fields have %" PRId64
             "; save all at vertices",
             file->path, issm, record.length, file->n_nodes);
  }
  return (ice_outbin_field){0};
}

ice_result_field ice_result_field_open(const ice_result_file *file, const ice_field_info *info,
                                       ice_error *err) {
  ice_result_field field = {0};
  if (file->is_outbin) {
    field.record = find_record(file, info->name, err);
    field.location = field.record.values ? ICE_AT_NODES : ICE_ABSENT;
  } else if (ice_hdf5_has(&file->hdf5, info->name)) {
    ice_variable_open(&field.variable, &file->hdf5, info->name, err);
    ice_variable_set_unit(&field.variable, info->quantity, NULL, NAN, err);
    field.location =
        ice_variable_locate(&field.variable, file->n_nodes, file->n_faces, info->needed_at, err);
  }
  return field;
}

void ice_result_field_close(ice_result_field *field) { ice_variable_close(&field->variable); }

ice_status ice_result_read(const ice_result_field *field, ice_global first, ice_global count,
                           double *values, ice_error *err) {
  if (field->record.values) {
    for (ice_global i = 0; i < count; i++)
      values[i] = ice_load_double(field->record.values, first + i);
  } else if (field->location == ICE_UNIFORM) {
    ice_variable_read(&field->variable, 0, 1, values, err);
    for (ice_global i = 1; i < count; i++) values[i] = values[0];
  } else {
    ice_variable_read(&field->variable, first, count, values, err);
  }
  return err->status;
}

static double mean_coordinate(const ice_hdf5_file *file, const char *name, const ice_global *nodes,
                              int n_nodes, ice_error *err) {
  ice_variable coordinate;
  ice_coordinate_open(&coordinate, file, name, err);
  double sum = 0;
  for (int i = 0; i < n_nodes; i++) {
    double value = 0;
    ice_variable_read(&coordinate, nodes[i], 1, &value, err);
    sum += value;
  }
  ice_variable_close(&coordinate);
  return sum / n_nodes;
}

bool ice_result_position(const ice_result_file *file, ice_location location, ice_global index,
                         ice_vec2 *position) {
  if (file->is_outbin) return false;
  ice_error err = {0};
  ice_global nodes[3] = {index};
  if (location == ICE_AT_FACES) {
    ice_variable table;
    ice_table_open(&table, &file->hdf5, "triangles", 3, &err);
    ice_table_read(&table, 0, file->n_nodes, index, 1, nodes, &err);
    ice_variable_close(&table);
  }
  const int n_nodes = location == ICE_AT_FACES ? 3 : 1;
  position->x = mean_coordinate(&file->hdf5, "x", nodes, n_nodes, &err);
  position->y = mean_coordinate(&file->hdf5, "y", nodes, n_nodes, &err);
  return !err.status;
}
