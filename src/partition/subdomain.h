/* Making each rank's domain. All collective. */
#ifndef ICE_PARTITION_SUBDOMAIN_H
#define ICE_PARTITION_SUBDOMAIN_H

#include "partition/builder.h"

/* Ranks get whole tiles of `tile_size` vertices. The mesh must outlive the domain, whose `built`
 * arrays are the builder's. Only a GPU can fail; free the domain even then. */
ice_status ice_domain_create(ice_domain *domain, const ice_system *builder, const ice_mesh *mesh,
                             int tile_size, ice_error *err);

/* Refuses two triangles on the same side of an edge, as at a fold or a wrong index. `source` says
 * where the mesh came from. */
ice_status ice_domain_check_overlaps(const ice_domain *domain, const ice_system *builder,
                                     const char *source, ice_error *err);

#endif
