/* Choosing tiles that suit a back end and its device. */
#ifndef ICE_PARTITION_PLAN_H
#define ICE_PARTITION_PLAN_H

#include "partition/builder.h"

/* The tile size to make the domain for. `requested` is the user's, or 0 for automatic. */
int ice_first_tile_size(const ice_backend *backend, int64_t requested);

/* Collective. An automatic size is halved until the tiles fit; a requested one that doesn't fit
 * is refused. A back end that uses no tiles gets an empty plan. Its arrays are the builder's. */
ice_status ice_plan_tiles(ice_tile_plan *plan, const ice_system *builder,
                          const ice_backend *backend, const ice_device *device,
                          const ice_domain *domain, int64_t requested, ice_error *err);

#endif
