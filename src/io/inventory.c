#include "io/inventory.h"

#include "base/memory.h"
#include "io/format.h"
#include "io/hdf5/variable.h"
#include "io/issm/outbin.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

static void allocate_steps(ice_inventory *inventory, int64_t count) {
  inventory->count = inventory->n_written = count;
  inventory->times = ice_alloc(count, sizeof *inventory->times);
  inventory->volumes = ice_alloc(count, sizeof *inventory->volumes);
  for (int64_t i = 0; i < count; i++) inventory->volumes[i] = NAN;
}

static void take_hdf5(ice_inventory *inventory, const ice_hdf5_file *file) {
  if (H5Aexists(file->id, "format_version") <= 0 || H5Aexists(file->id, "deck") <= 0) return;
  const bool is_checkpoint = ice_hdf5_has(file, "restart");
  const double converged = ice_hdf5_get_number(file->id, "converged", NAN);
  inventory->kind = is_checkpoint      ? ICE_CHECKPOINT_FILE
                    : isnan(converged) ? ICE_MESH_FILE
                                       : ICE_RESULT_FILE;
  inventory->is_in_time = file->n_steps > 0;
  ice_hdf5_read_fingerprint(file, is_checkpoint ? "restart" : ICE_STEP_DONE,
                            &inventory->fingerprint);
  inventory->is_resaved = H5Aexists(file->id, "_NCProperties") > 0;
  inventory->deck = ice_hdf5_get_text(file->id, "deck");

  /* The totals are written before the step's mark, so a failed step counts only once it is cut. */
  const int64_t written = inventory->is_in_time ? file->n_done : 1;
  const bool has_failed = !is_checkpoint && converged == 0 && file->n_done == file->n_steps &&
                          H5Aexists(file->id, "last_step_converged") <= 0;
  allocate_steps(inventory, written);
  ice_hdf5_read_list(file, "year", 0, written, inventory->times, &(ice_error){0});
  ice_hdf5_read_list(file, "ice_volume", 0, written, inventory->volumes, &(ice_error){0});
  for (int64_t i = 0; i < inventory->count; i++) inventory->times[i] *= file->year;
  inventory->count -= has_failed;
}

static void take_outbin(ice_inventory *inventory, ice_mapping file) {
  const ice_outbin_steps finished = ice_outbin_finished(file, INFINITY);
  inventory->kind = ICE_OUTBIN_FILE;
  inventory->is_in_time = finished.size > 0;
  allocate_steps(inventory, inventory->is_in_time ? finished.count : 1);
  ice_outbin_record record;
  for (int64_t offset = 0, step = 0; ice_outbin_next(file, &offset, &record);) {
    if (record.type == ICE_OUTBIN_TEXT && record.rows > 0 && !record.values[record.rows - 1] &&
        strcmp(record.name, ICE_OUTBIN_FINGERPRINT) == 0)
      inventory->fingerprint = strtoull(record.values, NULL, 16);
    if (record.type != ICE_OUTBIN_REALS || record.rows != 1 || step == inventory->count ||
        strcmp(record.name, "IceVolume") != 0)
      continue;
    inventory->times[step] = record.time;
    inventory->volumes[step++] = ice_load_double(record.values, 0);
  }
}

static bool mentions(ice_mapping file, const char *text) {
  return memmem(file.bytes, (size_t)ice_min(file.size, 1 << 16), text, strlen(text)) != NULL;
}

ice_status ice_inventory_take(ice_inventory *inventory, const char *path, ice_error *err) {
  *inventory = (ice_inventory){.kind = ICE_NO_FILE};
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return ICE_OK;
  inventory->kind = ICE_FOREIGN_FILE;
  ice_mapping file;
  ice_format format = ICE_FORMAT_TEXT;
  ice_format_detect(&ice_comm_alone, path, &format, &(ice_error){0});
  if (ice_mapping_open(&file, path, err)) return err->status;
  if (format == ICE_FORMAT_HDF5) {
    ice_hdf5_file hdf5;
    if (!ice_hdf5_open(&hdf5, path, 1, err)) take_hdf5(inventory, &hdf5);
    ice_hdf5_close(&hdf5);
  } else if (format == ICE_FORMAT_OUTBIN) {
    take_outbin(inventory, file);
  } else if (*file.bytes == '{' && mentions(file, "\"exit_status\"") &&
             mentions(file, "\"peak_host_bytes\"")) {
    inventory->kind = ICE_SUMMARY_FILE;
  }
  ice_mapping_close(&file);
  for (int64_t i = 0; i < inventory->n_written; i++)
    inventory->most_volume = fmax(inventory->most_volume, inventory->volumes[i]);
  return err->status;
}

void ice_inventory_free(ice_inventory *inventory) {
  free(inventory->deck);
  free(inventory->times);
  free(inventory->volumes);
  *inventory = (ice_inventory){.kind = ICE_NO_FILE};
}

double ice_inventory_last_time(const ice_inventory *inventory) {
  return inventory->count ? inventory->times[inventory->count - 1] : -INFINITY;
}

bool ice_inventory_has_step(const ice_inventory *inventory, double time, double volume,
                            double tolerance) {
  const double rounding = 1e-14 * fabs(time) + 1e-3; /* [s] */
  int64_t low = 0, high = inventory->n_written;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (inventory->times[middle] < time - rounding)
      low = middle + 1;
    else
      high = middle;
  }
  return low < inventory->n_written && inventory->times[low] <= time + rounding &&
         fabs(inventory->volumes[low] - volume) <= tolerance * fmax(volume, inventory->most_volume);
}
