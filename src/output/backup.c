#include "output/backup.h"

#include "base/log.h"
#include "base/text.h"
#include "io/common/atomic_file.h"
#include "output/paths.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The names of a file's backups are a stem, a number and an ending. */
typedef struct {
  char *target, *stem;
  const char *ending;
} naming;

static naming naming_for(const char *path) {
  char *target = ice_atomic_file_target(path);
  if (!target) target = ice_text_copy(path);
  const char *ending = ice_file_extension(target);
  return (naming){target, ice_text_format("%.*s.kept-", (int)(ending - target), target), ending};
}

static void naming_free(naming *names) {
  free(names->target);
  free(names->stem);
}

static void say_that_it_stays(const ice_log *log, const char *path, const char *name) {
  ice_say(log, "The earlier %s stays as %s; delete it when you are done with it", path, name);
}

static char *unused_name(naming names) {
  char *name = NULL;
  for (int number = 1; !name || access(name, F_OK) == 0; number++) {
    free(name);
    name = ice_text_format("%s%d%s", names.stem, number, names.ending);
  }
  return name;
}

ice_status ice_backup_set_aside(const ice_log *log, const char *path, ice_error *err) {
  if (access(path, F_OK) != 0) return ICE_OK;
  naming names = naming_for(path);
  char *name = unused_name(names);
  if (rename(names.target, name) == 0)
    say_that_it_stays(log, path, name);
  else
    ice_fail(err, ICE_SYSTEM_FAULT,
             "%s: this is of an earlier run, and cannot be renamed (%s); move it away", path,
             strerror(errno));
  free(name);
  naming_free(&names);
  return err->status;
}

/* A second name costs no space, but only a copy survives changes to the file itself. */
static void make(const ice_log *log, ice_backup *backup, bool needs_copy, ice_error *err) {
  naming names = naming_for(backup->path);
  free(backup->name);
  backup->name = unused_name(names);
  if ((needs_copy || link(names.target, backup->name) != 0) &&
      ice_atomic_file_copy(names.target, backup->name, err)) {
    ice_error_prefix(err, "the finished work in %s must be kept, but ", backup->path);
    free(backup->name);
    backup->name = NULL;
  } else {
    ice_say(log, "Keeping the earlier %s as %s while this run goes on", backup->path, backup->name);
  }
  naming_free(&names);
}

static bool has_same_deck(const ice_inventory *a, const ice_inventory *b) {
  return strcmp(a->deck ? a->deck : "", b->deck ? b->deck : "") == 0;
}

static bool holds_all_of(const ice_inventory *result, const ice_inventory *kept) {
  bool holds = result->is_in_time && kept->is_in_time && !kept->is_resaved &&
               result->fingerprint == kept->fingerprint && has_same_deck(result, kept);
  for (int64_t i = 0; i < kept->count && holds; i++)
    holds = ice_inventory_has_step(result, kept->times[i], kept->volumes[i], 1e-14);
  return holds;
}

/* A job that is killed leaves its backup behind, and its restart computes those steps again. */
static void remove_repeats(const ice_log *log, const char *path, const ice_inventory *result) {
  naming names = naming_for(path);
  char *folder = ice_folder_of(names.stem);
  const char *stem = ice_file_name(names.stem);
  DIR *listing = result->is_in_time ? opendir(folder) : NULL;
  for (const struct dirent *entry; listing && (entry = readdir(listing));) {
    if (strncmp(entry->d_name, stem, strlen(stem)) != 0) continue;
    const char *number = entry->d_name + strlen(stem);
    if (!isdigit(*number) || strcmp(number + strspn(number, "0123456789"), names.ending) != 0)
      continue;
    char *name = ice_text_format("%s%s", names.stem, number);
    ice_inventory kept;
    if (!ice_inventory_take(&kept, name, &(ice_error){0}) && holds_all_of(result, &kept) &&
        unlink(name) == 0)
      ice_say(log, "Removed %s, since %s holds all its steps", name, path);
    ice_inventory_free(&kept);
    free(name);
  }
  if (listing) closedir(listing);
  free(folder);
  naming_free(&names);
}

/* Returns whether this rank is to go on to a decision. */
static bool look(const ice_backups *backups, ice_backup *backup, ice_error *err) {
  return backups->comm->rank == 0 && !ice_inventory_take(&backup->held, backup->path, err) &&
         backup->held.count > 0;
}

ice_status ice_backups_before_result(ice_backups *backups, bool is_converged_solve,
                                     ice_error *err) {
  ice_backup *result = &backups->result;
  if (look(backups, result, err) && (result->held.is_in_time || !is_converged_solve)) {
    remove_repeats(backups->comm->log, result->path, &result->held);
    make(backups->comm->log, result, false, err);
  }
  return ice_agree(backups->comm, err);
}

/* The fingerprint leaves out the data of series, so the volume has to tell two runs apart. */
ice_status ice_backups_before_restart(ice_backups *backups, ice_lineage lineage, bool *is_own,
                                      ice_error *err) {
  ice_backup *result = &backups->result;
  *is_own = false;
  if (look(backups, result, err)) {
    remove_repeats(backups->comm->log, result->path, &result->held);
    *is_own = result->held.fingerprint == lineage.fingerprint &&
              ice_inventory_has_step(&result->held, lineage.time, lineage.volume, 1e-9);
    if (!*is_own || result->held.is_resaved ||
        ice_inventory_last_time(&result->held) > lineage.latest)
      make(backups->comm->log, result, *is_own, err);
  }
  ice_comm_broadcast(backups->comm, is_own, sizeof *is_own, 0);
  return ice_agree(backups->comm, err);
}

ice_status ice_backups_before_checkpoint(ice_backups *backups, ice_error *err) {
  if (backups->has_saved) return ICE_OK;
  backups->has_saved = true;
  ice_backup *checkpoint = &backups->checkpoint;
  if (look(backups, checkpoint, err) && !ice_is_same_file(checkpoint->path, backups->restart))
    make(backups->comm->log, checkpoint, false, err);
  return ice_agree(backups->comm, err);
}

/* Whether an earlier file got further in the same experiment than the one now in its place. */
static bool is_ahead(const ice_inventory *earlier, const ice_inventory *present) {
  return earlier->fingerprint == present->fingerprint &&
         ice_inventory_last_time(earlier) > ice_inventory_last_time(present);
}

static void settle(const ice_log *log, ice_backup *backup, bool is_replaced) {
  if (backup->name && (is_replaced || ice_is_same_file(backup->name, backup->path)))
    unlink(backup->name);
  if (backup->name && access(backup->name, F_OK) == 0)
    say_that_it_stays(log, backup->path, backup->name);
  free(backup->name);
  ice_inventory_free(&backup->held);
}

/* A run from the start to the end replaces a result, and the checkpoint that went with that. */
void ice_backups_settle(ice_backups *backups, bool has_reached_end) {
  if (backups->comm->rank != 0) return;
  ice_inventory result, checkpoint;
  ice_inventory_take(&result, backups->result.path, &(ice_error){0});
  ice_inventory_take(&checkpoint, backups->checkpoint.path, &(ice_error){0});
  const ice_inventory *old_result = &backups->result.held;
  const ice_inventory *old_checkpoint = &backups->checkpoint.held;
  const bool replaces = has_reached_end && !backups->restart &&
                        (result.is_in_time || !old_result->is_in_time) &&
                        !(old_result->is_in_time && is_ahead(old_result, &result));
  /* Only that of a single solve has a fingerprint of all its data. An .outbin has no deck. */
  const bool went_with_it =
      old_result->kind == ICE_OUTBIN_FILE && old_result->is_in_time
          ? old_checkpoint->fingerprint == old_result->fingerprint &&
                ice_inventory_last_time(old_checkpoint) == ice_inventory_last_time(old_result)
          : has_same_deck(old_checkpoint, old_result) ||
                (!result.is_in_time && old_checkpoint->fingerprint == checkpoint.fingerprint);
  settle(backups->comm->log, &backups->checkpoint,
         replaces && went_with_it && !is_ahead(old_checkpoint, &checkpoint));
  if (!replaces) remove_repeats(backups->comm->log, backups->result.path, &result);
  settle(backups->comm->log, &backups->result, replaces);
  ice_inventory_free(&result);
  ice_inventory_free(&checkpoint);
}
