#ifndef ICE_MODEL_RASTER_UNITS_H
#define ICE_MODEL_RASTER_UNITS_H

#include "deck/deck.h"
#include "io/raster.h"

/* What turns the values of a raster's present step into SI units; without a `quantity`, into the
 * bare unit of whatever they measure. A sum over time becomes a rate. Not collective. */
double ice_raster_factor(const ice_source *source, const ice_raster *raster,
                         const ice_quantity *quantity, ice_unit_basis basis, ice_error *err);

#endif
