/* What an existing file is, and what finished work it holds. Nothing here is collective. */
#ifndef ICE_IO_INVENTORY_H
#define ICE_IO_INVENTORY_H

#include "base/error.h"

typedef enum {
  ICE_NO_FILE, /* or an empty one, or a device */
  ICE_FOREIGN_FILE,
  ICE_MESH_FILE,
  ICE_RESULT_FILE,
  ICE_OUTBIN_FILE,
  ICE_CHECKPOINT_FILE,
  ICE_SUMMARY_FILE,
} ice_file_kind;

typedef struct {
  ice_file_kind kind;
  bool is_in_time;      /* whether it is the result of a run in time */
  uint64_t fingerprint; /* of the problem behind that, or behind a checkpoint; else 0 */
  bool is_resaved;      /* by a netCDF tool, and so it may hold a user's own work */
  char *deck;           /* or NULL */
  int64_t n_written;    /* of its states */
  int64_t count;        /* of those, all but the last one of a run that failed */
  double *times;        /* [s] */
  double *volumes;      /* of the ice [m^3]; NaN unless it is in time */
  double most_volume;
} ice_inventory;

/* Fails for an HDF5 file that cannot be read, which then counts as foreign. Free it even so. */
ice_status ice_inventory_take(ice_inventory *inventory, const char *path, ice_error *err);
void ice_inventory_free(ice_inventory *inventory);

/* The time of its last finished state [s], or minus infinity. */
double ice_inventory_last_time(const ice_inventory *inventory);

/* Whether it has a step at this time, with this volume to within a share of its greatest. */
bool ice_inventory_has_step(const ice_inventory *inventory, double time, double volume,
                            double tolerance);

#endif
