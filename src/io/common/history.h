/* How the residual fell during a solve, in a bounded number of points. */
#ifndef ICE_IO_COMMON_HISTORY_H
#define ICE_IO_COMMON_HISTORY_H

#include "base/types.h"

enum { ICE_HISTORY_MOST = 1000 };

/* Start it as {0}. The iterations ascend. */
typedef struct {
  int count;
  double iteration[ICE_HISTORY_MOST], residual[ICE_HISTORY_MOST];
} ice_history;

/* Adds a point, in place of any from that iteration on. A full history first drops the point that
 * leaves the smallest gap, so it keeps its ends, and needs nothing but its points to go on. */
void ice_history_add(ice_history *history, int64_t iteration, double residual);

#endif
