/* Going on from a checkpoint of version 0.1.0. That release interpolated rasters across the edges
 * of the ice and had no land margin, so it knew the same deck by another fingerprint. */
#ifndef ICE_SETUP_FIRST_RELEASE_H
#define ICE_SETUP_FIRST_RELEASE_H

#include "setup/problem.h"

/* Collective. If that release began the run, loads the `request` once more, as that release did,
 * and gives the problem the fingerprint of that. A checkpoint of any other problem is thus still
 * refused. */
void ice_first_release_adopt_fingerprint(ice_problem *problem, ice_request request);

#endif
