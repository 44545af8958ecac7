#ifndef ICE_LINALG_AGGREGATES_H
#define ICE_LINALG_AGGREGATES_H

#include "linalg/matrix.h"

typedef struct {
  ice_local *aggregate_of; /* each node's, by global index, the matrix's ghosts included */
  uint8_t *strong;         /* for each entry of the matrix */
  ice_global *first;       /* on the host: each rank's first aggregate, and then the total */
} ice_aggregates;

/* Collective. Aggregates the rows of a matrix, around roots that are over `distance` connections
 * apart: 2 or 3. This rank's first row has the global index `first`.
 * Free the aggregates even if this fails. */
ice_status ice_aggregates_create(ice_aggregates *aggregates, ice_system *system,
                                 const ice_matrix *a, ice_global first, int distance,
                                 ice_error *err);
void ice_aggregates_free(ice_aggregates *aggregates, const ice_system *system);

#endif
