/* Datasets in plain HDF5 and in netCDF-4, whose dimensions are HDF5's dimension scales. */
#include "base/text.h"
#include "io/cf/dataset.h"

#include <hdf5_hl.h>
#include <string.h>

_Static_assert(H5S_MAX_RANK <= ICE_MOST_AXES, "a dataset has room for any shape");

static ice_status read_box(const ice_dataset *dataset, const int64_t *start, const int64_t *count,
                           double *values, ice_error *err) {
  hsize_t first[H5S_MAX_RANK] = {0}, extent[H5S_MAX_RANK] = {0};
  for (int axis = 0; axis < dataset->rank; axis++) {
    first[axis] = (hsize_t)start[axis];
    extent[axis] = (hsize_t)count[axis];
  }
  ice_hdf5_read_box(dataset->variable, first, extent, values, err);
  return ice_error_prefix(err, "%s: %s ", dataset->path, dataset->name);
}

static ice_attributes read_global_attributes(const ice_dataset *dataset) {
  return ice_hdf5_get_all(dataset->file);
}

static void close_variable(ice_dataset *dataset) {
  if (dataset->variable > 0) H5Dclose(dataset->variable);
}

static void close_with_file(ice_dataset *dataset) {
  close_variable(dataset);
  if (dataset->file > 0) H5Fclose(dataset->file);
  ice_file_unlock();
}

/* Neighbouring windows share chunks, and unpacking a chunk is most of the cost of reading it. The
 * cache holds a row of chunks across a continent, but takes only as much memory as is read. */
static hid_t reopen_with_cache(hid_t file, const char *name, hid_t variable, int bytes) {
  const hid_t creation = H5Dget_create_plist(variable), access = H5Pcreate(H5P_DATASET_ACCESS);
  hsize_t chunk[H5S_MAX_RANK];
  int64_t chunk_bytes = bytes;
  for (int axis = H5Pget_chunk(creation, H5S_MAX_RANK, chunk); axis > 0; axis--)
    chunk_bytes *= (int64_t)chunk[axis - 1];
  const size_t slots = 10007; /* a prime */
  H5Pset_chunk_cache(access, slots, (size_t)ice_max(96 << 20, 2 * chunk_bytes), 0);
  H5Dclose(variable);
  variable = H5Dopen2(file, name, access);
  H5Pclose(access);
  H5Pclose(creation);
  return variable;
}

enum { LONGEST_PATH = 1024 };

static herr_t keep_path(hid_t variable, unsigned axis, hid_t scale, void *path) {
  (void)variable, (void)axis;
  H5Iget_name(scale, path, LONGEST_PATH);
  return 1; /* the first scale is enough */
}

static bool is_float_attribute(hid_t variable, const char *name) {
  if (H5Aexists(variable, name) <= 0) return false;
  const hid_t attribute = H5Aopen(variable, name, H5P_DEFAULT), type = H5Aget_type(attribute);
  const bool is_float = H5Tget_class(type) == H5T_FLOAT;
  H5Tclose(type);
  H5Aclose(attribute);
  return is_float;
}

static void describe(ice_dataset *dataset) {
  const hid_t id = dataset->variable, space = H5Dget_space(id), type = H5Dget_type(id);
  hsize_t shape[H5S_MAX_RANK];
  dataset->rank = (int)ice_max(0, H5Sget_simple_extent_dims(space, shape, NULL));
  for (int axis = 0; axis < dataset->rank; axis++) dataset->shape[axis] = (int64_t)shape[axis];
  dataset->bytes = (int)H5Tget_size(type);
  const H5T_class_t class =
      H5Sget_simple_extent_type(space) == H5S_NULL ? H5T_NO_CLASS : H5Tget_class(type);
  if (class == H5T_FLOAT) dataset->type = ICE_FLOATS;
  if (class == H5T_INTEGER || class == H5T_ENUM) dataset->type = ICE_INTEGERS; /* h5py's Booleans */
  dataset->is_unsigned = class == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_NONE;
  H5Tclose(type);
  H5Sclose(space);

  dataset->is_ours = H5Aexists_by_name(id, "/", "format_version", H5P_DEFAULT) > 0;
  for (int i = 0; i < ICE_COUNT(ice_range_attributes); i++)
    dataset->has_range_in_floats |= is_float_attribute(id, ice_range_attributes[i]);
  dataset->attributes = ice_hdf5_get_all(id);
}

static void name_axes(ice_dataset *dataset) {
  const hid_t id = dataset->variable;
  for (int axis = 0; axis < dataset->rank; axis++) {
    char path[LONGEST_PATH] = "";
    if (H5DSis_scale(id) > 0)
      keep_path(id, 0, id, path);
    else
      H5DSiterate_scales(id, (unsigned)axis, NULL, keep_path, path);
    if (*path) dataset->dimensions[axis] = ice_text_copy(path + 1);
    char label[256] = "";
    if (!dataset->dimensions[axis] && H5DSget_label(id, (unsigned)axis, label, sizeof label) > 0)
      dataset->dimensions[axis] = ice_text_copy(label);
  }
}

ice_status ice_dataset_open_in(ice_dataset *dataset, const ice_hdf5_file *file, const char *name,
                               ice_error *err) {
  *dataset = (ice_dataset){file->path,
                           ICE_FORMAT_HDF5,
                           ice_text_copy(name),
                           .read = read_box,
                           .read_global_attributes = read_global_attributes,
                           .close = close_variable,
                           .file = file->id};
  if (!err->status) dataset->variable = ice_hdf5_open_dataset(file, name, err);
  if (err->status) return err->status;
  describe(dataset);
  if (file->n_done < file->n_steps && ice_hdf5_is_over_steps(file, dataset->variable))
    dataset->n_unfinished = dataset->shape[0] - file->n_done;
  return ICE_OK;
}

ice_status ice_dataset_open_hdf5(ice_dataset *dataset, const char *path, const char *name,
                                 ice_error *err) {
  const double any_year = 1;
  ice_hdf5_file file;
  ice_hdf5_open(&file, path, any_year, err);
  ice_dataset_open_in(dataset, &file, name, err);
  dataset->close = close_with_file;
  if (err->status) return err->status;
  name_axes(dataset);
  if (strstr(ice_dataset_text(dataset, "NAME"), "not a netCDF variable"))
    dataset->type = ICE_NO_NUMBERS;
  dataset->variable = reopen_with_cache(file.id, name, dataset->variable, dataset->bytes);
  return ICE_OK;
}
