/* A file that is written under a temporary name, and takes its place only once it is whole. */
#ifndef ICE_IO_COMMON_ATOMIC_FILE_H
#define ICE_IO_COMMON_ATOMIC_FILE_H

#include "comm/comm.h"

#include <limits.h>

typedef struct {
  const ice_comm *comm;
  const char *path;         /* as the user gave it, for messages */
  char target[PATH_MAX];    /* the same, with symbolic links followed */
  char temporary[PATH_MAX]; /* empty if the target is /dev/null, and nothing need be written */
  bool is_in_place;         /* then `temporary` is the file itself */
} ice_atomic_file;

/* Collective. Creates an empty temporary file, and removes those that killed runs left behind. */
ice_status ice_atomic_file_begin(ice_atomic_file *atomic, const ice_comm *comm, const char *path,
                                 ice_error *err);

/* Collective. Finds out, before the work is done, whether `path` could be written. */
ice_status ice_atomic_file_check(const ice_comm *comm, const char *path, ice_error *err);

/* The file that writing to `path` would replace, which the caller frees; NULL if there is none. */
char *ice_atomic_file_target(const char *path);

/* The relative path from the target's folder to the working directory, with a slash at its end
 * unless it is empty. The caller frees it. */
char *ice_atomic_file_way_back(const ice_atomic_file *atomic);

/* Collective. Writes the first rank's text, whole or not at all. */
ice_status ice_atomic_file_write_text(const ice_comm *comm, const char *path, const char *text,
                                      ice_error *err);

/* For one rank. Copies a file, whole or not at all. */
ice_status ice_atomic_file_copy(const char *from, const char *to, ice_error *err);

/* For writing into the file itself, without a temporary one. It needs no finishing. */
ice_atomic_file ice_atomic_file_in_place(const ice_comm *comm, const char *path);

/* For one rank. Makes the file this long, on blocks that are its own, so that no later write can
 * find the disk full. One that `grows` to that length stays as short as it is for now. */
ice_status ice_atomic_file_reserve(const ice_atomic_file *atomic, int64_t bytes, bool grows,
                                   ice_error *err);

/* Records that the file could not be written, and why. */
ice_status ice_atomic_file_fail(const ice_atomic_file *atomic, const char *cause, ice_error *err);

/* Collective. Makes what has been written outlast a power cut. */
ice_status ice_atomic_file_flush(const ice_atomic_file *atomic, ice_error *err);

/* Collective. Puts the file in place, or abandons it if `err` holds a failure on any rank.
 * A `durable` one will outlast a power cut. */
ice_status ice_atomic_file_finish(const ice_atomic_file *atomic, bool durable, ice_error *err);

/* Collective. Removes the temporary file, in place of finishing it. */
void ice_atomic_file_abandon(const ice_atomic_file *atomic);

#endif
