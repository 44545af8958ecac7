/* Datasets in the three classic formats of netCDF, which HDF5 cannot open. */
#include "base/memory.h"
#include "base/text.h"
#include "io/cf/dataset.h"

#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <sys/stat.h>

/* ---- Whether a file ends before its last value ----
 *
 * netCDF-C reads zeros there, and does not tell where a variable begins. The header's grammar is in
 * the netCDF User Guide, under "File Format Specifications". */

/* Sizes are doubles, which no header can make overflow. */
typedef struct {
  FILE *file;
  int count_bytes, offset_bytes;
  double length; /* of the file [bytes] */
  bool has_ended;
} header;

static double take(header *in, int bytes) {
  double number = 0;
  for (int i = 0; i < bytes && !in->has_ended; i++) {
    const int byte = fgetc(in->file);
    in->has_ended = byte == EOF;
    number = 256 * number + byte;
  }
  return in->has_ended ? 0 : number;
}

/* Of things that take a byte or more in the header. */
static int64_t take_count(header *in) {
  const double count = take(in, in->count_bytes);
  in->has_ended |= count > in->length;
  return in->has_ended ? 0 : (int64_t)count;
}

static int64_t take_list(header *in) {
  take(in, 4); /* its tag */
  return take_count(in);
}

/* Returns the bytes of one value. */
static int take_type(header *in) {
  static const int sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
  const double type = take(in, 4);
  return type < ICE_COUNT(sizes) ? sizes[(int)type] : 0;
}

static double padded(double bytes) { return 4 * ceil(bytes / 4); }

static void skip_array(header *in, int bytes_each) {
  const double bytes = padded((double)(take_count(in) * bytes_each));
  in->has_ended |= fseeko(in->file, (off_t)bytes, SEEK_CUR) != 0;
}

static void skip_attributes(header *in) {
  for (int64_t left = take_list(in); left > 0; left--) {
    skip_array(in, 1);
    skip_array(in, take_type(in));
  }
}

/* The dimension of the records has a length of 0. */
static double find_end(header *in, double n_records, const double *dimensions, int64_t count) {
  double end = 0, end_of_record = 0, record_bytes = 0, lone_bytes = 0;
  for (int64_t left = take_list(in); left > 0; left--) {
    skip_array(in, 1);
    double bytes = 1;
    bool has_records = false;
    for (int64_t rank = take_count(in); rank > 0; rank--) {
      const int64_t id = take_count(in);
      if (id < count && dimensions[id] > 0)
        bytes *= dimensions[id];
      else
        has_records = true;
    }
    skip_attributes(in);
    bytes *= take_type(in);
    take(in, in->count_bytes); /* its size, which is capped */
    const double begin = take(in, in->offset_bytes);
    if (has_records) {
      end_of_record = fmax(end_of_record, begin + bytes);
      lone_bytes = record_bytes == 0 ? bytes : 0; /* a variable alone in its record is not padded */
      record_bytes += padded(bytes);
    } else {
      end = fmax(end, begin + bytes);
    }
  }
  if (n_records == 0) return end;
  return fmax(end, end_of_record + (n_records - 1) * (lone_bytes > 0 ? lone_bytes : record_bytes));
}

/* The library must have accepted the file's header. */
static bool is_cut_short(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
  if (!file) return true;
  header in = {.file = file, .length = (double)status.st_size};
  take(&in, 3); /* "CDF" */
  const double version = take(&in, 1);
  in.count_bytes = version == 5 ? 8 : 4;
  in.offset_bytes = version == 1 ? 4 : 8;
  const double n_records = take(&in, in.count_bytes);
  const int64_t count = take_list(&in);
  double *dimensions = ice_alloc(count, sizeof *dimensions);
  for (int64_t i = 0; i < count; i++) {
    skip_array(&in, 1);
    dimensions[i] = take(&in, in.count_bytes);
  }
  skip_attributes(&in);
  const double end = find_end(&in, n_records, dimensions, count);
  free(dimensions);
  fclose(file);
  return in.has_ended || in.length < end;
}

/* ---- Reading ---- */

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
  if (is_cut_short(dataset->path))
    return refuse_damaged(dataset, "it is smaller than its variables", err);
  if (nc_inq_varid(file, dataset->name, &variable)) return refuse_missing(dataset, file, err);
  dataset->variable = variable;
  dataset->attributes = read_attributes(file, variable);
  describe(dataset, file, variable);
  return ICE_OK;
}
