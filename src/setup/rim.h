/* Puts a front into the form that a run leaves it in, so that a file can carry it to any run. Its
 * rim is the corners of the triangles that it cuts. */
#ifndef ICE_SETUP_RIM_H
#define ICE_SETUP_RIM_H

#include "deck/deck.h"
#include "partition/builder.h"

typedef struct {
  double level;           /* negative behind the front */
  double thickness, base; /* [m] */
} ice_rim_point;

/* Collective. For this rank's vertices: turns levels of any scale into distances on the rim [m].
 * Beyond the front, only the rim keeps ice, and where it has less than `thinnest` [m] it takes that
 * of the ice behind. */
void ice_rim_complete(const ice_mesh *mesh, double thinnest, ice_rim_point *points);

/* Collective. ice_mesh_refine(), such that the front stays where it is. */
ice_status ice_rim_refine(const ice_system *builder, ice_mesh *mesh, const ice_deck *deck,
                          int64_t levels, ice_error *err);

#endif
