/* The files that a command writes. All collective. */
#ifndef ICE_OUTPUT_PATHS_H
#define ICE_OUTPUT_PATHS_H

#include "io/inventory.h"
#include "setup/problem.h"

typedef struct {
  char *result, *checkpoint;
  const char *summary; /* may be NULL */
} ice_run_paths;

/* Names the files of a run, and refuses those that could not be written or that would replace an
 * input. `output` and `restart` are the command line's, or NULL. Free the paths even if this fails.
 */
ice_status ice_run_paths_create(ice_run_paths *paths, const ice_problem *problem,
                                const char *output, const char *restart, ice_error *err);
void ice_run_paths_free(ice_run_paths *paths);

/* The same check, of a result alone, and that only a result is in its place. */
ice_status ice_result_path_check(const ice_problem *problem, const char *path, ice_error *err);

/* The same check, of a mesh to be written. */
ice_status ice_mesh_path_check(const ice_problem *problem, const char *path, ice_error *err);

/* Refuses a path at which there is a file of another kind than the one to be written. Only
 * a restart, which `goes_on`, takes one of that kind that another program has saved. */
ice_status ice_path_check_kind(const ice_comm *comm, const char *path, ice_file_kind wanted,
                               bool goes_on, ice_error *err);
ice_status ice_run_paths_check_kinds(const ice_run_paths *paths, const ice_comm *comm, bool goes_on,
                                     ice_error *err);

/* Whether two paths, either of which may be NULL, lead to one file. Not collective. */
bool ice_is_same_file(const char *a, const char *b);

#endif
