/* A deck's conditions on the named boundaries of its mesh. */
#ifndef ICE_SETUP_BOUNDARY_CONDITIONS_H
#define ICE_SETUP_BOUNDARY_CONDITIONS_H

#include "deck/deck.h"
#include "mesh/edge_table.h"
#include "mesh/mesh.h"
#include "setup/rasters.h"

/* Refuses a condition on a boundary that the mesh lacks, or that has no edges. */
ice_status ice_conditions_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err);

/* Where the deck's fixed.vx or fixed.vy has replaced the mesh file's, puts back the values of the
 * boundaries that keep their stored condition. Those fields' `originals` hold them. */
ice_status ice_conditions_restore(const ice_deck *deck, ice_mesh *mesh, ice_error *err);

/* Refuses a value that cannot be prescribed at a node. Returns it, with rounding below 0 undone. */
double ice_condition_checked(const ice_condition *condition, int component, const ice_mesh *mesh,
                             ice_global node, double value, ice_error *err);

/* Collective. Frees the vertices of edges that had a stored Dirichlet condition, as far as no other
 * one fixes them. */
void ice_conditions_release(const ice_deck *deck, ice_mesh *mesh, const ice_boundary *edges);

/* Collective. Makes the boundaries that have a `where`, and releases those that the deck replaces.
 */
ice_status ice_conditions_choose(const ice_deck *deck, ice_mesh *mesh, ice_error *err);

/* Collective. Then writes the Dirichlet values of all into the fields fixed_vx, fixed_vy and
 * fixed_thickness. Where two boundaries meet, the later one wins. */
ice_status ice_conditions_prescribe(const ice_deck *deck, ice_mesh *mesh, ice_kept_rasters *kept,
                                    ice_error *err);

/* The edges that have a condition, marked with the bit 1 << type. */
ice_edge_table ice_conditions_by_edge(const ice_deck *deck, const ice_mesh *mesh);

/* A mark of that table, beside the bit 1 << type of each condition. */
enum { ICE_EDGE_IS_INLET = 1 << (ICE_BC_STRESS_FREE + 1) };

#endif
