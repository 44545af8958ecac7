/* Why a solve has not converged, and where. All collective. */
#ifndef ICE_STRESSBALANCE_CONVERGENCE_H
#define ICE_STRESSBALANCE_CONVERGENCE_H

#include "solver/solver.h"
#include "stressbalance/coulomb_limit.h"

typedef struct {
  bool is_done; /* for this solve */
  ice_weakest_body weakest;
} ice_bed_check;

/* Between two batches. Ends a solve that struggles as ICE_UNBALANCED, if its bed is too weak. */
ice_status ice_convergence_check_bed(ice_state *state, ice_solve *solve, const ice_solver *solver,
                                     ice_bed_check *bed, ice_error *err);

/* Fails with the cause and the place, for a solve that has ended unconverged. */
ice_status ice_convergence_fail(const ice_solve *solve, const ice_solver *solver,
                                const ice_bed_check *bed, const char *name, ice_error *err);

#endif
