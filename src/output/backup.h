/* A file with finished work that a run is about to replace is kept as NAME.kept-N.nc, for as long
 * as nothing has taken that work's place. docs/files.md has the rules. All collective. */
#ifndef ICE_OUTPUT_BACKUP_H
#define ICE_OUTPUT_BACKUP_H

#include "comm/comm.h"
#include "io/inventory.h"

/* Only the first rank has a name and an inventory. */
typedef struct {
  const char *path; /* that the run writes */
  char *name;       /* under which the earlier file is kept, or NULL */
  ice_inventory held;
} ice_backup;

typedef struct {
  const ice_comm *comm;
  ice_backup result, checkpoint;
  const char *restart; /* or NULL */
  bool has_saved;      /* whether the checkpoint in place is this run's own */
} ice_backups;

/* Before a run writes a result from its start. If what it writes is a converged solve, only the
 * result of a run in time is kept. */
ice_status ice_backups_before_result(ice_backups *backups, bool is_converged_solve, ice_error *err);

/* What a checkpoint knows of its result. */
typedef struct {
  uint64_t fingerprint;
  double time, volume; /* of the last step before it [s, m^3] */
  double latest;       /* the time after which a restart takes steps back [s] */
} ice_lineage;

/* Before a restart goes on with a result. Finds out whether that is of the checkpoint's own run. */
ice_status ice_backups_before_restart(ice_backups *backups, ice_lineage lineage, bool *is_own,
                                      ice_error *err);

ice_status ice_backups_before_checkpoint(ice_backups *backups, ice_error *err);

/* When the run ends, in any way. Removes what it has made needless, and says what stays. */
void ice_backups_settle(ice_backups *backups, bool has_reached_end);

/* Not collective. Gives a file, if it is there, such a name for good. */
ice_status ice_backup_set_aside(const ice_log *log, const char *path, ice_error *err);

#endif
