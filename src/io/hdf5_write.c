/* Filling the arrays of an HDF5 file. The first rank has laid it out alone, so that nothing here
 * changes its structure, and every rank only writes values to places that exist. */
#include "base/memory.h"
#include "base/text.h"
#include "io/hdf5_file.h"
#include "io/writer.h"

#include <string.h>

enum { BLOCK = 1 << 19 }; /* nodes or faces that are converted and written at a time */

typedef struct {
  const ice_layout *layout;
  const ice_draft *draft;
  hid_t file;
} open_file;

/* A run of this rank's slab as the file wants it: in `buffer`, if it has to be converted. */
static const void *stage(const ice_array *array, hid_t type, int64_t first, int64_t count,
                         void *buffer) {
  if (array->kind == ICE_FLAGS) return (const uint8_t *)array->values + first;
  if (array->kind == ICE_LABELS) return (const int32_t *)array->values + first;
  if (array->kind == ICE_CORNERS) {
    const ice_global *wide = (const ice_global *)array->values + 3 * first;
    if (H5Tget_size(type) == sizeof *wide) return wide;
    int32_t *narrow = buffer;
    for (int64_t i = 0; i < 3 * count; i++) narrow[i] = (int32_t)wide[i];
    return narrow;
  }
  const double *in_si = (const double *)array->values + first, unit = array->unit;
  if (unit == 1) return in_si;
  double *bare = buffer;
  for (int64_t i = 0; i < count; i++) bare[i] = in_si[i] / unit;
  return bare;
}

static void write_block(const open_file *to, hid_t dataset, const ice_array *array, int64_t first,
                        int64_t count, const void *values, ice_error *err) {
  hsize_t start[2] = {0, 0}, extent[2];
  const int rank = ice_layout_shape(to->layout, array, extent);
  start[array->has_time] = (hsize_t)first;
  extent[array->has_time] = (hsize_t)count;
  const hid_t type = ice_layout_type(to->layout, array);
  const hid_t in_file = H5Dget_space(dataset), in_memory = H5Screate_simple(rank, extent, NULL);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, extent, NULL);
  if (H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values) < 0)
    ice_draft_fail(to->draft, ice_hdf5_cause().text, err);
  H5Sclose(in_memory);
  H5Sclose(in_file);
}

static void write_array(const open_file *to, const ice_array *array, void *buffer, ice_error *err) {
  const ice_slab slab = ice_mesh_slab(to->layout->output->mesh, array->location);
  const hid_t type = ice_layout_type(to->layout, array);
  char *name = ice_text_format("%s/%s", array->group ? array->group : "", array->name);
  const hid_t dataset = H5Dopen2(to->file, name, H5P_DEFAULT);
  if (dataset < 0) ice_draft_fail(to->draft, ice_hdf5_cause().text, err);
  free(name);
  for (int64_t done = 0; done < slab.count && !err->status; done += BLOCK) {
    const int64_t count = ice_min(BLOCK, slab.count - done);
    const void *values = stage(array, type, done, count, buffer);
    write_block(to, dataset, array, slab.first + done, count, values, err);
  }
  if (dataset >= 0 && H5Dclose(dataset) < 0) ice_draft_fail(to->draft, ice_hdf5_cause().text, err);
}

/* Collective over the ranks that have the file open. Closes it. */
static void write_arrays(const open_file *to, ice_error *err) {
  void *buffer = ice_alloc(BLOCK, sizeof(int32_t[3]));
  for (int i = 0; i < to->layout->n_arrays; i++)
    if (!to->layout->arrays[i].is_uniform) write_array(to, &to->layout->arrays[i], buffer, err);
  free(buffer);
  if (H5Fclose(to->file) < 0) ice_draft_fail(to->draft, ice_hdf5_cause().text, err);
}

static void write_in_turn(const ice_layout *layout, const ice_draft *draft, ice_error *err) {
  const ice_comm *comm = draft->comm;
  for (int turn = 0; turn < comm->size && !ice_agree(comm, err); turn++) {
    if (turn != comm->rank) continue;
    const open_file to = {layout, draft, H5Fopen(draft->temporary, H5F_ACC_RDWR, H5P_DEFAULT)};
    if (to.file < 0)
      ice_draft_fail(draft, ice_hdf5_cause().text, err);
    else
      write_arrays(&to, err);
  }
}

#ifdef H5_HAVE_PARALLEL
/* Returns false, having written nothing, where MPI-IO cannot open the file.
 *
 * The ranks open and close it collectively, but each transfers its own slabs, which are long and
 * contiguous as they are. If a collective transfer fails on one rank, Open MPI reports success and
 * ROMIO hangs. */
static bool write_together(const ice_layout *layout, const ice_draft *draft, ice_error *err) {
  /* Open MPI 4 overruns a buffer of 256 bytes with names that it makes from the path. */
  if (draft->comm->size == 1 || strlen(draft->temporary) > 200) return false;
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
  const open_file to = {layout, draft, H5Fopen(draft->temporary, H5F_ACC_RDWR, access)};
  const bool is_open = !ice_comm_any(draft->comm, to.file < 0);
  if (is_open) write_arrays(&to, err);
  H5Pclose(access);
  return is_open;
}
#endif

static void write_values(const ice_layout *layout, const ice_draft *draft, ice_error *err) {
#ifdef H5_HAVE_PARALLEL
  if (write_together(layout, draft, err)) return;
#endif
  write_in_turn(layout, draft, err);
}

ice_status ice_hdf5_write(const ice_output *output, const ice_draft *draft, ice_error *err) {
  ice_hdf5_start();
  ice_layout layout = ice_layout_create(output);
  if (draft->comm->rank == 0) ice_hdf5_define(&layout, draft, err);
  if (!ice_agree(draft->comm, err)) write_values(&layout, draft, err);
  ice_layout_free(&layout);
  return ice_agree(draft->comm, err);
}
