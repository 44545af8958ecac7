/* Datasets in the three classic formats of netCDF, which HDF5 cannot open. */
#include "base/memory.h"
#include "base/text.h"
#include "io/cf/classic_length.h"
#include "io/cf/dataset.h"

#include <netcdf.h>

static ice_status refuse_damaged(const ice_dataset *dataset, const char *cause, ice_error *err) {
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: this netCDF file is truncated or damaged (%s); copy or write it again",
                  dataset->path, cause);
}

static ice_status read_box(const ice_dataset *dataset, const int64_t *start, const int64_t *count,
                           double *values, ice_error *err) {
  size_t first[ICE_MOST_AXES] = {0}, extent[ICE_MOST_AXES] = {0};
  for (int axis = 0; axis < dataset->rank; axis++) {
    first[axis] = (size_t)start[axis];
    extent[axis] = (size_t)count[axis];
  }
  const int fault =
      nc_get_vara_double((int)dataset->file, (int)dataset->variable, first, extent, values);
  return fault ? refuse_damaged(dataset, nc_strerror(fault), err) : ICE_OK;
}

static void close_file(ice_dataset *dataset) {
  nc_close((int)dataset->file);
  ice_file_unlock();
}

static ice_attributes read_attributes(int file, int variable) {
  ice_attributes list = {0};
  char name[NC_MAX_NAME + 1];
  for (int i = 0; nc_inq_attname(file, variable, i, name) == NC_NOERR; i++) {
    size_t length = 0;
    nc_inq_attlen(file, variable, name, &length);
    void *content = ice_alloc((int64_t)length + 1, sizeof(double));
    if (nc_get_att_text(file, variable, name, content) == NC_NOERR)
      ice_attributes_add_text(&list, name, content);
    else if (nc_get_att_double(file, variable, name, content) == NC_NOERR)
      ice_attributes_add_numbers(&list, name, content, (int)length);
    free(content);
  }
  return list;
}

static ice_attributes read_global_attributes(const ice_dataset *dataset) {
  return read_attributes((int)dataset->file, NC_GLOBAL);
}

static bool is_float(nc_type type) { return type == NC_FLOAT || type == NC_DOUBLE; }

static void describe(ice_dataset *dataset, int file, int variable) {
  int dimensions[NC_MAX_VAR_DIMS], rank = 0;
  nc_type type = NC_CHAR;
  size_t size = 0;
  nc_inq_var(file, variable, NULL, &type, &rank, dimensions, NULL);
  nc_inq_type(file, type, NULL, &size);
  if (type == NC_CHAR || rank > ICE_MOST_AXES) return;
  dataset->type = is_float(type) ? ICE_FLOATS : ICE_INTEGERS;
  dataset->is_unsigned =
      type == NC_UBYTE || type == NC_USHORT || type == NC_UINT || type == NC_UINT64;
  dataset->bytes = (int)size;
  dataset->rank = rank;
  for (int axis = 0; axis < rank; axis++) {
    char name[NC_MAX_NAME + 1] = "";
    nc_inq_dim(file, dimensions[axis], name, &size);
    dataset->dimensions[axis] = ice_text_copy(name);
    dataset->shape[axis] = (int64_t)size;
  }
  for (int i = 0; i < ICE_COUNT(ice_range_attributes); i++)
    if (nc_inq_atttype(file, variable, ice_range_attributes[i], &type) == NC_NOERR)
      dataset->has_range_in_floats |= is_float(type);
}

static ice_status refuse_missing(const ice_dataset *dataset, int file, ice_error *err) {
  char *members = NULL, name[NC_MAX_NAME + 1];
  for (int i = 0; i < 50 && nc_inq_varname(file, i, name) == NC_NOERR; i++)
    ice_text_append(&members, "%s%s", i ? ", " : "", name);
  ice_fail(err, ICE_BAD_INPUT, "%s: there is no variable '%s'; the file holds %s", dataset->path,
           dataset->name, members ? members : "nothing");
  free(members);
  return err->status;
}

ice_status ice_dataset_open_classic(ice_dataset *dataset, ice_error *err) {
  ice_hdf5_lock();
  int file = 0, variable = 0;
  char *path = realpath(dataset->path, NULL); /* which the library cannot take for a URL */
  const int fault = path ? nc_open(path, NC_NOWRITE, &file) : NC_ENOTNC;
  free(path);
  if (fault) ice_file_unlock();
  if (fault) return refuse_damaged(dataset, nc_strerror(fault), err);
  dataset->file = file;
  dataset->read = read_box;
  dataset->read_global_attributes = read_global_attributes;
  dataset->close = close_file;
  if (ice_classic_is_cut_short(dataset->path))
    return refuse_damaged(dataset, "it is smaller than its variables", err);
  if (nc_inq_varid(file, dataset->name, &variable)) return refuse_missing(dataset, file, err);
  dataset->variable = variable;
  dataset->attributes = read_attributes(file, variable);
  describe(dataset, file, variable);
  return ICE_OK;
}
