/* Makes the arrays that time steps work on, in the processor's memory. */
#ifndef ICE_MASSTRANSPORT_TRANSPORT_H
#define ICE_MASSTRANSPORT_TRANSPORT_H

#include "masstransport/extent.h"

/* Of a simulation that has been started. A failure surfaces at the next ice_system_finish(). */
ice_sheet ice_sheet_create(const ice_simulation *sim, const ice_room *room);
void ice_sheet_free(ice_sheet *sheet, const ice_system *system); /* accepts a zeroed sheet */

#endif
