/* A check of the mesh that costs next to nothing once each vertex knows its triangles. */
#ifndef ICE_DOMAIN_OVERLAP_H
#define ICE_DOMAIN_OVERLAP_H

#include "domain/domain.h"

/* Collective. Refuses two triangles on the same side of an edge, as at a fold or a wrong index.
 * `source` says where the mesh came from. */
ice_status ice_domain_check_overlaps(const ice_domain *domain, const char *source, ice_error *err);

#endif
