/* Labels, such as the classes of a mask or the numbers of basins, have nothing between them. So
 * they are blended neither in space nor in time. */
#ifndef ICE_SETUP_LABELS_H
#define ICE_SETUP_LABELS_H

#include "deck/deck.h"
#include "io/raster/raster.h"

/* Whether a source's variable holds labels, be it marked or not. `quantity` is what the deck wants
 * of it. */
bool ice_holds_labels(const ice_source *source, const ice_dataset *dataset, ice_quantity quantity);

/* The same for a raster. That of a definition has no `quantity`, but its use tells, or else it is
 * refused. Not collective. */
bool ice_raster_holds_labels(const ice_deck *deck, const ice_source *source,
                             const ice_raster *raster, const ice_quantity *quantity,
                             ice_error *err);

#endif
