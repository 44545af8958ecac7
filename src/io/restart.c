/* Taking a solver's state back from a checkpoint. */
#include "base/memory.h"
#include "base/text.h"
#include "io/format.h"
#include "io/hdf5/variable.h"
#include "io/output.h"

static ice_status check_fingerprint(const ice_hdf5_file *file, uint64_t expected, ice_error *err) {
  uint64_t fingerprint = 0;
  if (!ice_hdf5_read_fingerprint(file, "restart", &fingerprint))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this is no checkpoint, as it has no restart/ group; to start from its "
                    "velocity, use it as the mesh",
                    file->path);
  if (fingerprint != expected)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this is a checkpoint of another problem, with a different mesh, fields or "
                    "laws; use the input that it came from, or start afresh",
                    file->path);
  return ICE_OK;
}

static void read_item(const ice_hdf5_file *file, const ice_mesh *mesh, const ice_restart_item *item,
                      ice_error *err) {
  const ice_slab slab = item->location == ICE_UNIFORM ? (ice_slab){.total = 1, .count = 1}
                                                      : ice_mesh_slab(mesh, item->location);
  char *name = ice_text_format("restart/%s", item->name);
  if (item->is_optional && !ice_hdf5_has(file, name)) {
    free(name);
    return;
  }
  ice_variable variable;
  if (!ice_hdf5_has(file, name))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s is missing, so another method or release wrote this checkpoint; to start from "
             "its velocity, use it as the mesh",
             file->path, name);
  if (!ice_variable_open(&variable, file, name, err) && variable.length != slab.total)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s has %" PRId64 " values in place of %" PRId64 "; start afresh", file->path,
             name, variable.length, slab.total);
  ice_variable_read_raw(&variable, slab.first, slab.count, item->values, err);
  ice_variable_close(&variable);
  free(name);
}

static void read_totals(hid_t root, ice_run_record *record) {
  record->converged = ice_hdf5_get_number(root, "converged", 0) != 0;
  record->relative_residual = ice_hdf5_get_number(root, "relative_residual", 0);
  record->iterations = (int64_t)ice_hdf5_get_number(root, "iterations", 0);
  record->linear_iterations = (int64_t)ice_hdf5_get_number(root, "linear_iterations", 0);
  record->solve_seconds = ice_hdf5_get_number(root, "solve_seconds", 0);
  record->setup_seconds = ice_hdf5_get_number(root, "setup_seconds", 0);
}

static int read_list(const ice_hdf5_file *file, const char *name, double *values, int most,
                     ice_error *err) {
  if (!ice_hdf5_has(file, name)) return 0;
  ice_variable variable;
  ice_variable_open(&variable, file, name, err);
  const int count = (int)ice_min(variable.length, most);
  ice_variable_read_raw(&variable, 0, count, values, err);
  ice_variable_close(&variable);
  return count;
}

static void read_history(const ice_hdf5_file *file, ice_history *history, ice_error *err) {
  const int count =
      read_list(file, "convergence/iteration", history->iteration, ICE_HISTORY_MOST, err);
  history->count = (int)ice_min(
      count, read_list(file, "convergence/residual", history->residual, ICE_HISTORY_MOST, err));
}

ice_status ice_restart_read(const ice_mesh *mesh, const char *path, const ice_restart *restart,
                            ice_run_record *record, ice_error *err) {
  ice_format format;
  if (ice_format_detect(mesh->comm, path, &format, err)) return err->status;
  if (format != ICE_FORMAT_HDF5)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this is no checkpoint; name the file that checkpoint.file gave", path);
  const double any_year = 1; /* the state is in SI units */
  ice_hdf5_file file;
  if (!ice_hdf5_open(&file, path, any_year, err) &&
      !check_fingerprint(&file, restart->fingerprint, err)) {
    for (int i = 0; i < restart->n_items; i++) read_item(&file, mesh, &restart->items[i], err);
    read_totals(file.id, record);
    read_history(&file, &record->history, err);
  }
  ice_hdf5_close(&file);
  return ice_agree(mesh->comm, err);
}

ice_status ice_restart_read_fit(const ice_comm *comm, const char *path, ice_fit_record *fit,
                                ice_error *err) {
  ice_hdf5_file file;
  if (!ice_hdf5_open(&file, path, 1, err)) {
    fit->linear_solves = (int64_t)ice_hdf5_get_number(file.id, "linear_solves", 0);
    for (int i = 0; i < ICE_FIT_COLUMNS; i++)
      fit->steps = ice_max(read_list(&file, ice_fit_columns[i].path, fit->history[i],
                                     ICE_MOST_FIT_STEPS + 1, err),
                           1) -
                   1;
  }
  ice_hdf5_close(&file);
  return ice_agree(comm, err);
}

bool ice_restart_has(const ice_comm *comm, const char *path, const char *item) {
  char *name = ice_text_format("restart/%s", item);
  ice_hdf5_file file;
  const bool has_it = !ice_hdf5_open(&file, path, 1, &(ice_error){0}) && ice_hdf5_has(&file, name);
  ice_hdf5_close(&file);
  free(name);
  return ice_comm_any(comm, has_it);
}
