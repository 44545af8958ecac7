/* The friction laws. Checkpoints depend on their order, so a new one goes last.
 *
 * physics/friction.h includes this list for the laws' functions. Whoever first defines
 *   ICE_FRICTION_LAW(constant, name, form of drag, formula, members of ice_friction_info...)
 * gets one call of that macro for each law instead. */
// clang-format off
#include "physics/friction/weertman.h"
#include "physics/friction/budd.h"
#include "physics/friction/budd_coulomb.h"
#include "physics/friction/tsai.h"
#include "physics/friction/schoof.h"
#include "physics/friction/regularized_coulomb.h"
#include "physics/friction/regularized_coulomb_pressure.h"
// clang-format on
#undef ICE_FRICTION_LAW
