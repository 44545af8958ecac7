/* The prior of an inversion, Laplacian + 1 / reach^2, and the same Laplacian with other diagonals,
 * which smooths and preconditions. All collective. */
#ifndef ICE_INVERSION_PRIOR_H
#define ICE_INVERSION_PRIOR_H

#include "linalg/cg.h"

typedef struct {
  ice_hierarchy levels; /* its row sums are the diagonal, which the caller sets */
  float *row_sums;      /* of the prior itself */
} ice_prior;

/* `reach` is in metres. The sheet must have its stencil. Free the prior even if this fails. */
ice_status ice_prior_create(ice_prior *prior, ice_system *system, double reach, ice_error *err);
void ice_prior_free(ice_prior *prior); /* accepts a zeroed one */

/* Takes in a new diagonal. */
ice_status ice_prior_coarsen(ice_prior *prior, ice_error *err);

/* out <- gain * prior * controls. It sets the ghosts of the controls. */
void ice_prior_apply(ice_prior *prior, ice_vec2f *controls, float gain, ice_vec2f *out);

#endif
