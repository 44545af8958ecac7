/* The state of the ice: the one live copy of each field, in the order of the domain and in the back
 * end's memory. It starts from the fields of the mesh, which stay as they were read, and takes each
 * only when it is wanted. All collective; faults surface at the next ice_system_finish(). */
#ifndef ICE_STATE_STATE_H
#define ICE_STATE_STATE_H

#include "setup/processor.h"
#include "state/state_data.h"

/* Gives a zeroed state its queue, its domain and its tiles, of the size that the deck asks for. It
 * must then not be moved. Unless `source` is NULL, it names a mesh that may have overlaps. */
ice_status ice_state_plan(ice_state *state, const ice_mesh *mesh, const ice_processor *processor,
                          int64_t tile_size, const char *source, ice_error *err);

/* Once it also has its conditions and the sheet's rules. */
void ice_state_load(ice_state *state, bool direct_halos);
void ice_state_free(ice_state *state); /* accepts a zeroed one */

/* The field, taken from the mesh if the state lacks it so far. Not for the velocity. */
const ice_field *ice_state_field(ice_state *state, ice_field_id id);

/* Makes a field an array that may be changed. One that has to move there starts as zeros. */
void ice_state_let_vary(ice_state *state, ice_field_id id, ice_location location);

/* Makes a field an array at the nodes, of its present values or else of `preset`. Results still
 * take the mesh's field, unless it varies. */
void ice_state_need_array(ice_state *state, ice_field_id id, double preset);

/* From the next update on, walls and cliffs have stand-ins. */
void ice_state_need_stand_ins(ice_state *state);

/* Goes back to the mesh's first guess. */
void ice_state_reset_velocity(ice_state *state);

/* The stencil, and the fields that only updates read, are as large as the memory of `pt`. So a
 * state that will not change can drop them. All calls that need them bring them back. */
void ice_state_drop_stencil(ice_state *state);

/* Without the stencil, gives back the fields that a prepared operator has no more use for. They
 * return with it. */
void ice_state_drop_prepared_fields(ice_state *state);
void ice_state_need_stencil(ice_state *state);

/* The stand-ins, the ice mask, the load and the constraints that follow from the fields. */
void ice_state_update(ice_state *state);

/* Only as much of that as a step needs: no load, and no constraints. */
void ice_state_update_mask(ice_state *state);

/* What the sheet's `water` would become, as far as each vertex's neighbours tell. It lasts until
 * the next update. */
int32_t *ice_state_foresee_water(ice_state *state);

/* Makes a velocity meet the boundary conditions, and sets its ghosts. */
void ice_state_constrain(ice_state *state, ice_vec2 *velocity);

/* What loops have signalled on any rank since the last call. */
ice_signals ice_state_read_signals(ice_state *state);

double ice_state_total(ice_state *state, ice_total total, ice_error *err);

#endif
