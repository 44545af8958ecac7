/* What can be known of an ensemble's members before any mesh is loaded. */
#ifndef ICE_ENSEMBLE_SURVEY_H
#define ICE_ENSEMBLE_SURVEY_H

#include "ensemble/members.h"
#include "setup/problem.h"

/* Collective. Settles the deck of every member, and refuses the first that is bad. Fills in their
 * stamps and the memory that they need. `request` is that of the whole ensemble. */
ice_status ice_members_survey(ice_members *members, const ice_comm *comm, ice_request request,
                              ice_error *err);

/* Whether the member would get the same stamp now. For one rank, on any thread. */
bool ice_member_is_as_surveyed(const ice_member *member, ice_request request);

#endif
