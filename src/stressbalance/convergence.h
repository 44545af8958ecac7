/* Why a solve has not converged, and where. All collective. */
#ifndef ICE_STRESSBALANCE_CONVERGENCE_H
#define ICE_STRESSBALANCE_CONVERGENCE_H

#include "stressbalance/stress_balance.h"

/* Between two stretches. Ends a solve that struggles as ICE_UNBALANCED, if its bed is too weak. */
ice_status ice_convergence_check_bed(ice_stress_balance *sim, ice_error *err);

/* Of a solve that has ended: warns of a rounding floor, and fails with the cause and the place if
 * it has not converged. */
ice_status ice_convergence_report(ice_stress_balance *sim, ice_error *err);

#endif
