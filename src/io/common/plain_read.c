#include "io/common/plain_read.h"

#include "base/types.h"

#include <unistd.h>

enum { WORTH_THREADS = 1 << 19, PIECE = 8192 }; /* numbers */

typedef enum { DOUBLES, FLOATS, WIDE_INTEGERS, INTEGERS, OTHER_NUMBERS } number_type;

typedef struct {
  int file;
  number_type type;
  int64_t offset, size; /* of the first number, and of each [bytes] */
  int64_t count;        /* 0 unless the box is one long run within the dataset */
} run;

static number_type type_of(hid_t dataset) {
  const hid_t stored = H5Dget_type(dataset);
  const hid_t known[] = {H5T_NATIVE_DOUBLE, H5T_NATIVE_FLOAT, H5T_NATIVE_INT64, H5T_NATIVE_INT32};
  number_type type = DOUBLES;
  while (type < OTHER_NUMBERS && H5Tequal(stored, known[type]) <= 0) type++;
  H5Tclose(stored);
  return type;
}

/* Once an axis has more than one entry in the box, all later ones must be whole. */
static run find_run(hid_t dataset, const hsize_t *start, const hsize_t *extent) {
  const hid_t space = H5Dget_space(dataset);
  hsize_t shape[H5S_MAX_RANK], first = 0, count = 1;
  const int rank = H5Sget_simple_extent_dims(space, shape, NULL);
  H5Sclose(space);
  for (int axis = 0; axis < rank; axis++) {
    if (start[axis] + extent[axis] > shape[axis] || (count > 1 && extent[axis] != shape[axis]))
      return (run){0};
    first = first * shape[axis] + start[axis];
    count *= extent[axis];
  }
  if (count < WORTH_THREADS) return (run){0};
  const number_type type = type_of(dataset);
  const hsize_t size = type == DOUBLES || type == WIDE_INTEGERS ? 8 : 4;
  const haddr_t address = H5Dget_offset(dataset); /* undefined unless it is contiguous, and here */
  if (type == OTHER_NUMBERS || address == HADDR_UNDEF ||
      H5Dget_storage_size(dataset) < (first + count) * size)
    return (run){0};
  return (run){-1, type, (int64_t)(address + first * size), (int64_t)size, (int64_t)count};
}

/* Of the file that holds the dataset, or -1. It stays open as long as the dataset does. */
static int descriptor_of(hid_t dataset) {
  const hid_t file = H5Iget_file_id(dataset), access = H5Fget_access_plist(file);
  void *handle = NULL;
  if (H5Pget_driver(access) == H5FD_SEC2) H5Fget_vfd_handle(file, access, &handle);
  const int descriptor = handle ? *(int *)handle : -1;
  H5Pclose(access);
  H5Fclose(file);
  return descriptor;
}

static bool read_piece(const run *from, int64_t first, int64_t count, double *values) {
  union {
    float floats[PIECE];
    int64_t wide[PIECE];
    int32_t integers[PIECE];
  } stored;
  if (pread(from->file, from->type == DOUBLES ? (void *)values : &stored,
            (size_t)(count * from->size), from->offset + first * from->size) != count * from->size)
    return false;
  for (int64_t i = 0; i < count && from->type != DOUBLES; i++)
    values[i] = from->type == FLOATS     ? (double)stored.floats[i]
                : from->type == INTEGERS ? (double)stored.integers[i]
                                         : (double)stored.wide[i];
  return true;
}

bool ice_hdf5_read_plainly(hid_t dataset, const hsize_t *start, const hsize_t *extent,
                           double *values) {
  run from = find_run(dataset, start, extent);
  if (from.count == 0) return false;
  from.file = descriptor_of(dataset);
  bool is_read = from.file >= 0;
#pragma omp parallel for reduction(&& : is_read)
  for (int64_t first = 0; first < from.count; first += PIECE)
    is_read =
        is_read && read_piece(&from, first, ice_min(PIECE, from.count - first), values + first);
  return is_read;
}
