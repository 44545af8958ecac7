#ifndef ICE_SETUP_SERIES_CHECKS_H
#define ICE_SETUP_SERIES_CHECKS_H

#include "base/series.h"
#include "comm/comm.h"
#include "deck/deck.h"

/* Collective. Holds the series, one for each ice_deck_source(), against the run. A deck that seems
 * to lack its time.start is refused, unless the series is an ISSM model's, which has a start of its
 * own. So is a run that would hold one season, and a bed that would follow the ice's own data. */
ice_status ice_series_check(const ice_deck *deck, const ice_comm *comm, const ice_series *series,
                            ice_error *err);

#endif
