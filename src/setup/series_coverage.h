#ifndef ICE_SETUP_SERIES_COVERAGE_H
#define ICE_SETUP_SERIES_COVERAGE_H

#include "base/log.h"
#include "base/series.h"
#include "deck/deck.h"

/* Holds the years of the series against those of the run. `series` has one for each
 * ice_deck_source(). A deck that seems to lack its time.start is refused, unless the series is an
 * ISSM model's, which has a start of its own. So is a run that would hold one season. Gives the
 * same answer on every rank. */
ice_status ice_series_coverage_check(const ice_log *log, const ice_deck *deck,
                                     const ice_series *series, bool mesh_is_issm, ice_error *err);

#endif
