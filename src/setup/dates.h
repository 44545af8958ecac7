/* Which sources are read at the model's time, and not at their last step or a chosen one. Nothing
 * here is collective. */
#ifndef ICE_SETUP_DATES_H
#define ICE_SETUP_DATES_H

#include "deck/deck.h"
#include "io/cf/time_axis.h"
#include "io/common/reader.h"

/* For a source whose variable has such an axis. The state in a result is taken from its end, unless
 * the deck names a start. */
bool ice_is_read_by_date(const ice_deck *deck, const ice_source *source, ice_axis_kind steps,
                         bool is_our_result);

/* The same for a field's variable in an HDF5 file. Refuses an axis that is not time. */
bool ice_variable_is_read_by_date(const ice_deck *deck, ice_field_id id,
                                  ice_variable_source variable, bool *has_labels, ice_error *err);

/* Makes a climatology of twelve months in the year 0 or 1, if the run reaches beyond that year. */
void ice_repeat_if_outlasted(const ice_deck *deck, ice_series *series);

/* Refuses a bed that would follow a series of the ice's own geometry, which is read only once.
 * `series` has one for each ice_deck_source(). */
ice_status ice_check_bed_series(const ice_deck *deck, const ice_series *series, ice_error *err);

#endif
