/* Giving a mesh the fields that its deck describes. All collective. */
#ifndef ICE_SETUP_FIELDS_H
#define ICE_SETUP_FIELDS_H

#include "setup/problem_data.h"
#include "setup/rasters.h"

/* Before refinement: keeps the stored fields that the deck leaves alone, and reads those that it
 * takes from other files. They are checked once series have their first values. */
ice_status ice_fields_read(const ice_deck *deck, ice_mesh *mesh, ice_error *err);
ice_status ice_fields_check_stored(const ice_deck *deck, ice_mesh *mesh, ice_error *err);

/* Also before it: an observation that is worked out from a stored velocity. Refinement would blend
 * the values that stand for gaps into their neighbours. */
ice_status ice_fields_observe_stored(ice_problem *problem, ice_error *err);

/* After it: evaluates numbers, expressions and rasters, derives the geometry, puts each field where
 * the equations read it, and refuses a problem that lacks one. */
ice_status ice_fields_define(ice_problem *problem, const ice_system *builder,
                             ice_kept_rasters *kept, ice_error *err);

#endif
