/* Bringing a solve back to the order of the input, and into a file. All collective. */
#ifndef ICE_OUTPUT_RESULT_H
#define ICE_OUTPUT_RESULT_H

#include "io/output.h"
#include "stressbalance/stress_balance.h"

/* This rank's slabs of the two components of a back end's array, which has either type. */
void ice_result_fetch(const ice_stress_balance *sim, const ice_vec2 *vectors,
                      const ice_vec2f *short_vectors, double **x, double **y);

/* The same for an array of doubles. */
double *ice_result_fetch_scalars(const ice_stress_balance *sim, const double *array,
                                 ice_location location);

/* Free the solution even if this fails. */
ice_status ice_result_collect(const ice_stress_balance *sim, ice_solution *solution,
                              ice_error *err);
void ice_result_free(ice_solution *solution);

/* What the writers need. The caller frees its `deck`. Not collective. */
ice_output ice_result_output(const ice_deck *deck, const ice_mesh *mesh,
                             const ice_solution *solution);

/* Writes a mesh; with a solution, a result; and with a restart state too, a checkpoint. */
ice_status ice_result_write(const ice_deck *deck, const ice_mesh *mesh,
                            const ice_solution *solution, const ice_restart *restart,
                            const char *path, ice_error *err);

#endif
