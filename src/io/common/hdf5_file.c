#include "io/common/hdf5_file.h"

#include "base/memory.h"
#include "base/text.h"
#include "io/common/plain_read.h"

#include <hdf5_hl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const ice_latest_groups[2] = {"latest_even", "latest_odd"};

/* We report HDF5's errors ourselves, but the rest of the program may rely on its printing them. */
static void silence_errors(bool turn_begins) {
  static _Thread_local struct {
    H5E_auto2_t print;
    void *data;
  } hdf5_printer;
  if (turn_begins) H5Eget_auto2(H5E_DEFAULT, &hdf5_printer.print, &hdf5_printer.data);
  H5Eset_auto2(H5E_DEFAULT, turn_begins ? NULL : hdf5_printer.print, hdf5_printer.data);
}

void ice_hdf5_lock(void) { ice_file_lock(silence_errors); }

/* Many cluster file systems have no locks, and we need none: no file changes its structure under
 * its final name. */
hid_t ice_hdf5_access(void) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 7))
  H5Pset_file_locking(access, false, true);
#endif
  return access;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *result) {
  ice_hdf5_words *cause = result;
  if (depth > 0 || !error->desc) return 0;
  /* A failed system call comes with a long list of details, of which one tells the story. */
  static const char label[] = "error message = '";
  const char *system = strstr(error->desc, label);
  const char *text = system ? system + strlen(label) : error->desc;
  snprintf(cause->text, sizeof cause->text, "%.*s", (int)strcspn(text, system ? "'" : "\n"), text);
  return 0;
}

ice_hdf5_words ice_hdf5_cause(void) {
  ice_hdf5_words cause = {"HDF5 gives no reason"};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  return cause;
}

/* HDF5 says "bad version number" or the like of a structure that came after it. */
static void blame_version(ice_hdf5_words cause, const char *subject, ice_error *err) {
  if (!strstr(cause.text, "version")) return;
  unsigned major = 0, minor = 0, release = 0;
  H5get_libversion(&major, &minor, &release);
  ice_fail(err, ICE_BAD_INPUT,
           "%s: this needs a newer HDF5 than icestream's, which is %u.%u.%u (%s); write it again "
           "without libver='latest', or with the newer h5repack --high=1",
           subject, major, minor, release, cause.text);
}

static void count_steps(ice_hdf5_file *file) {
  if (H5Aexists(file->id, "format_version") <= 0 || !ice_hdf5_has(file, ICE_STEP_DONE)) return;
  const hid_t marks = H5Dopen2(file->id, ICE_STEP_DONE, H5P_DEFAULT), space = H5Dget_space(marks);
  file->n_steps = ice_max(0, H5Sget_simple_extent_npoints(space));
  int8_t *done = ice_alloc(file->n_steps, sizeof *done);
  H5Dread(marks, H5T_NATIVE_INT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, done);
  for (int64_t i = 0; i < file->n_steps; i++)
    if (done[i] == 1) file->n_done = i + 1;
  free(done);
  H5Sclose(space);
  H5Dclose(marks);
}

ice_status ice_hdf5_open(ice_hdf5_file *file, const char *path, double year, ice_error *err) {
  ice_hdf5_lock();
  const hid_t access = ice_hdf5_access();
  *file = (ice_hdf5_file){path, H5Fopen(path, H5F_ACC_RDONLY, access), year, .holds_lock = true};
  const ice_hdf5_words cause = ice_hdf5_cause();
  H5Pclose(access);
  if (file->id < 0) {
    blame_version(cause, path, err);
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this HDF5 file is truncated, damaged or still being written (%s); copy "
                    "or write it again",
                    path, cause.text);
  }
  const double version = ice_hdf5_get_number(file->id, "format_version", ICE_FORMAT_VERSION);
  if (version > ICE_FORMAT_VERSION)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: format_version is %g, but this icestream reads up to %d; use a newer one",
                    path, version, ICE_FORMAT_VERSION);
  if (H5Aexists(file->id, "seconds_per_year") > 0)
    file->year = ice_hdf5_get_number(file->id, "seconds_per_year", NAN);
  if (!isfinite(file->year) || file->year <= 0)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the attribute seconds_per_year is not a positive number; correct or "
                    "delete it",
                    path);
  count_steps(file);
  return ICE_OK;
}

void ice_hdf5_close(ice_hdf5_file *file) {
  if (file->id > 0) H5Fclose(file->id);
  if (file->holds_lock) ice_file_unlock();
  file->id = H5I_INVALID_HID;
  file->holds_lock = false;
}

bool ice_hdf5_is_unfinished(const ice_hdf5_file *file) {
  return file->n_done < file->n_steps ||
         (file->n_steps && ice_hdf5_get_number(file->id, "converged", 1) == 0);
}

/* Where in the file a name leads. The caller frees it. */
static char *path_to(const ice_hdf5_file *file, const char *name) {
  if (!file->n_done || H5Lexists(file->id, name, H5P_DEFAULT) > 0) return ice_text_copy(name);
  return ice_text_format("%s/%s", ice_latest_groups[(file->n_done - 1) % 2], name);
}

bool ice_hdf5_has(const ice_hdf5_file *file, const char *name) {
  char *path = path_to(file, name);
  const bool exists = H5Lexists(file->id, path, H5P_DEFAULT) > 0;
  free(path);
  return exists;
}

char *ice_hdf5_member(const ice_hdf5_file *file, const char *group, int64_t index) {
  static const H5_index_t orders[] = {H5_INDEX_CRT_ORDER, H5_INDEX_NAME};
  for (int i = 0; i < ICE_COUNT(orders); i++) {
    const ssize_t length = H5Lget_name_by_idx(file->id, group, orders[i], H5_ITER_INC,
                                              (hsize_t)index, NULL, 0, H5P_DEFAULT);
    if (length < 0) continue;
    char *name = ice_alloc(length + 1, 1);
    H5Lget_name_by_idx(file->id, group, orders[i], H5_ITER_INC, (hsize_t)index, name,
                       (size_t)length + 1, H5P_DEFAULT);
    return name;
  }
  return NULL;
}

static ice_status refuse_missing(const ice_hdf5_file *file, const char *name, ice_error *err) {
  char *members = NULL, *member = NULL;
  for (int i = 0; i < 50 && (member = ice_hdf5_member(file, ".", i)); i++) {
    ice_text_list(&members, member);
    free(member);
  }
  ice_fail(err, ICE_BAD_INPUT, "%s: there is no variable '%s'; the file holds %s", file->path, name,
           members ? members : "nothing");
  free(members);
  return err->status;
}

hid_t ice_hdf5_open_dataset(const ice_hdf5_file *file, const char *name, ice_error *err) {
  char *path = path_to(file, name);
  const hid_t dataset = H5Dopen2(file->id, path, H5P_DEFAULT);
  free(path);
  if (dataset >= 0) return dataset;
  const ice_hdf5_words cause = ice_hdf5_cause();
  blame_version(cause, file->path, err);
  if (!ice_hdf5_has(file, name)) refuse_missing(file, name, err);
  ice_fail(err, ICE_BAD_INPUT, "%s: %s cannot be opened (%s); write it again as a dataset",
           file->path, name, cause.text);
  return dataset;
}

bool ice_hdf5_is_over_steps(const ice_hdf5_file *file, hid_t dataset) {
  const hid_t time = file->n_steps ? H5Dopen2(file->id, "time", H5P_DEFAULT) : H5I_INVALID_HID;
  if (time < 0) return false;
  char name[sizeof "/time" + 1] = "";
  H5Iget_name(dataset, name, sizeof name);
  const bool is_over_steps = strcmp(name, "/time") == 0 || H5DSis_attached(dataset, time, 0) > 0;
  H5Dclose(time);
  return is_over_steps;
}

static bool has_every_chunk(hid_t dataset, hid_t creation, hid_t space) {
  hsize_t shape[H5S_MAX_RANK], chunk[H5S_MAX_RANK], held = 0;
  H5Sget_simple_extent_dims(space, shape, NULL);
  double needed = 1;
  for (int axis = H5Pget_chunk(creation, H5S_MAX_RANK, chunk) - 1; axis >= 0; axis--)
    needed *= ceil((double)shape[axis] / (double)chunk[axis]);
  H5Dget_num_chunks(dataset, space, &held);
  return (double)held >= needed;
}

ice_status ice_hdf5_check_held(hid_t dataset, const char *path, const char *name, ice_error *err) {
  if (err->status) return err->status;
  const hid_t creation = H5Dget_create_plist(dataset), space = H5Dget_space(dataset);
  const H5D_layout_t layout = H5Pget_layout(creation);
  const int64_t claimed = H5Sget_simple_extent_npoints(space);
  const bool is_elsewhere = layout == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
  if (layout == H5D_CHUNKED ? !has_every_chunk(dataset, creation, space)
                            : !is_elsewhere && H5Dget_storage_size(dataset) < (hsize_t)claimed)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s claims %s values, but the file does not hold them all; write it again", path,
             name, ice_count(claimed).text);
  H5Sclose(space);
  H5Pclose(creation);
  return err->status;
}

/* A file need not store the name of a filter, so those in common use are listed. */
static void blame_filter(hid_t dataset, ice_error *err) {
  static const struct {
    H5Z_filter_t id;
    const char *name;
  } known[] = {{4, "szip"},      {307, "bzip2"},  {32000, "lzf"},
               {32001, "blosc"}, {32004, "lz4"},  {32008, "bitshuffle"},
               {32013, "zfp"},   {32015, "zstd"}, {32026, "blosc2"}};
  const hid_t creation = H5Dget_create_plist(dataset);
  for (int i = 0; i < H5Pget_nfilters(creation); i++) {
    char stored[64] = "";
    const H5Z_filter_t id =
        H5Pget_filter2(creation, (unsigned)i, NULL, NULL, NULL, sizeof stored, stored, NULL);
    if (H5Zfilter_avail(id) > 0) continue;
    const char *name = *stored ? stored : "unnamed";
    for (int k = 0; k < ICE_COUNT(known); k++)
      if (known[k].id == id) name = known[k].name;
    ice_fail(err, ICE_BAD_INPUT,
             "is compressed with the %s filter (number %d), which this HDF5 lacks; set "
             "HDF5_PLUGIN_PATH to the folder of its plugin, or write it again with gzip",
             name, id);
  }
  H5Pclose(creation);
}

ice_status ice_hdf5_read_box(hid_t dataset, const hsize_t *start, const hsize_t *extent,
                             double *values, ice_error *err) {
  if (ice_hdf5_read_plainly(dataset, start, extent, values)) return err->status;
  const hid_t in_file = H5Dget_space(dataset);
  const int rank = H5Sget_simple_extent_ndims(in_file);
  const hid_t in_memory = H5Screate_simple(rank, extent, NULL);
  if ((rank && H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, extent, NULL) < 0) ||
      H5Dread(dataset, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values) < 0) {
    const ice_hdf5_words cause = ice_hdf5_cause();
    blame_filter(dataset, err);
    ice_fail(err, ICE_BAD_INPUT, "cannot be read (%s); copy or write it again", cause.text);
  }
  H5Sclose(in_memory);
  H5Sclose(in_file);
  return err->status;
}

bool ice_hdf5_is_dimension(const ice_hdf5_file *file, const char *name) {
  const hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
  if (dataset < 0) return false;
  char *class = ice_hdf5_get_text(dataset, "CLASS");
  const bool is_dimension = class && strcmp(class, "DIMENSION_SCALE") == 0;
  free(class);
  H5Dclose(dataset);
  return is_dimension;
}

static hid_t open_attribute(hid_t object, const char *name, int64_t *count) {
  *count = 0;
  if (H5Aexists(object, name) <= 0) return H5I_INVALID_HID;
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT), space = H5Aget_space(attribute);
  *count = H5Sget_simple_extent_npoints(space);
  H5Sclose(space);
  return attribute;
}

int ice_hdf5_get(hid_t object, const char *name, hid_t type, void *values, int room) {
  int64_t count = 0;
  const hid_t attribute = open_attribute(object, name, &count);
  if (attribute < 0) return 0;
  const bool is_read = count > 0 && count <= room && H5Aread(attribute, type, values) >= 0;
  H5Aclose(attribute);
  return is_read ? (int)count : 0;
}

double ice_hdf5_get_number(hid_t object, const char *name, double otherwise) {
  double number = 0;
  if (ice_hdf5_get(object, name, H5T_NATIVE_DOUBLE, &number, 1)) return number;
  char *text = ice_hdf5_get_text(object, name), *end = NULL; /* as ncatted may leave it */
  if (text) number = strtod(text, &end);
  if (!text || end == text || *end) number = otherwise;
  free(text);
  return number;
}

static char *read_text(hid_t attribute, hid_t type) {
  if (H5Tis_variable_str(type) > 0) {
    char *borrowed = NULL;
    if (H5Aread(attribute, type, (void *)&borrowed) < 0 || !borrowed) return NULL;
    char *text = ice_text_copy(borrowed);
    H5free_memory(borrowed);
    return text;
  }
  char *text = ice_alloc((int64_t)H5Tget_size(type) + 1, 1);
  if (H5Aread(attribute, type, text) < 0) text[0] = '\0';
  for (size_t end = strlen(text); end > 0 && text[end - 1] == ' '; end--)
    text[end - 1] = '\0'; /* Fortran pads with blanks */
  return text;
}

char *ice_hdf5_get_text(hid_t object, const char *name) {
  int64_t count = 0;
  const hid_t attribute = open_attribute(object, name, &count);
  if (attribute < 0) return NULL;
  const hid_t type = H5Aget_type(attribute);
  char *text = count == 1 && H5Tget_class(type) == H5T_STRING ? read_text(attribute, type) : NULL;
  H5Tclose(type);
  H5Aclose(attribute);
  return text;
}

static void add_attribute(hid_t object, const char *name, ice_attributes *list) {
  double numbers[64];
  char *text = ice_hdf5_get_text(object, name);
  const int count =
      text ? 0 : ice_hdf5_get(object, name, H5T_NATIVE_DOUBLE, numbers, ICE_COUNT(numbers));
  if (text) ice_attributes_add_text(list, name, text);
  if (count) ice_attributes_add_numbers(list, name, numbers, count);
  free(text);
}

typedef struct {
  ice_attributes list;
  size_t shortage;
} attribute_reader;

static herr_t visit_attribute(hid_t object, const char *name, const H5A_info_t *info, void *data) {
  (void)info;
  attribute_reader *in = data;
  ICE_NOTING_SHORTAGE(&in->shortage, add_attribute(object, name, &in->list));
  return in->shortage != 0;
}

ice_attributes ice_hdf5_get_all(hid_t object) {
  attribute_reader in = {0};
  H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, NULL, visit_attribute, &in);
  if (in.shortage) ice_memory_run_out(in.shortage);
  return in.list;
}
