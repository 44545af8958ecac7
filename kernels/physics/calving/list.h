/* The calving laws. Checkpoints depend on their order, so a new one goes last.
 *
 * physics/calving.h includes this list for the laws' functions. Whoever first defines
 *   ICE_CALVING_LAW(constant, name, what its function gives, formula, first field, last field)
 * gets one call of that macro for each law instead. The fields are those of its constants. */
// clang-format off
#include "physics/calving/rate.h"
#include "physics/calving/von_mises.h"
#include "physics/calving/eigen.h"
#include "physics/calving/crevasse_depth.h"
// clang-format on
#undef ICE_CALVING_LAW
