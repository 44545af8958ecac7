/* The JSON overview of an ensemble. docs/ensembles.md lists its members. */
#ifndef ICE_APP_OVERVIEW_H
#define ICE_APP_OVERVIEW_H

#include "ensemble/members.h"

/* "done", "not_converged", "bad_input", "failed", "stopped" or "waiting". */
const char *ice_member_status_name(const ice_member *member);

/* Its result, or NULL unless it is done. */
const char *ice_member_finished_result(const ice_member *member);

/* For one rank. `ending` is NULL while the ensemble runs. */
ice_status ice_overview_write(const ice_members *members, const char *input, int ranks,
                              const ice_error *ending, ice_error *err);

#endif
