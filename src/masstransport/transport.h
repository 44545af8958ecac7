/* Makes the arrays that time steps work on, in the processor's memory. */
#ifndef ICE_MASSTRANSPORT_TRANSPORT_H
#define ICE_MASSTRANSPORT_TRANSPORT_H

#include "masstransport/extent.h"

/* Of a simulation that has been started. A failure surfaces at the next ice_system_finish(). */
ice_transport ice_transport_create(const ice_stress_balance *sim, const ice_extent *room);
void ice_transport_free(ice_transport *transport,
                        const ice_system *system); /* accepts a zeroed sheet */

#endif
