/* Icebergs, or loose ice: what nothing holds against some rigid motion. With them, the stress
 * balance has no single solution. All collective, with the same bits on any number of ranks. */
#ifndef ICE_ICEBERGS_ICEBERGS_H
#define ICE_ICEBERGS_ICEBERGS_H

#include "state/state.h"

typedef struct {
  ice_vec2 centre; /* of the rectangle around it [m] */
  double area;     /* [m^2] */
} ice_iceberg;

typedef struct {
  ice_iceberg *pieces; /* of the whole mesh, the largest first */
  int n_pieces;
  double area, volume; /* of them all [m^2, m^3] */
  double held_volume;  /* of the other ice, if there are pieces [m^3] */
  bool *faces;         /* whether each of the domain is loose; NULL if there are no pieces */
} ice_icebergs;

/* Of a state that has been updated. */
ice_icebergs ice_icebergs_find(ice_state *state, ice_error *err);
void ice_icebergs_free(ice_icebergs *loose);

/* Refuses them if asked to, or if they are most of the ice that a model starts with. */
ice_status ice_icebergs_check(const ice_icebergs *loose, bool refuses, bool at_start,
                              const char *where, ice_error *err);

/* Leaves them out of the ice mask, until the state's next update. */
void ice_icebergs_mask(const ice_icebergs *loose, ice_state *state);

/* Takes their thickness, and returns the volume that goes [m^3]. The state then needs an update. */
double ice_icebergs_empty(const ice_icebergs *loose, ice_state *state, ice_error *err);

/* Warns that they have been removed, and with them this volume [m^3]. */
void ice_icebergs_announce(const ice_log *log, const ice_icebergs *loose, double volume,
                           const char *where);

#endif
