#ifndef ICE_BASE_CLOCK_H
#define ICE_BASE_CLOCK_H

/* Wall-clock seconds since some fixed moment. It never runs backwards. */
double ice_clock(void);

#endif
