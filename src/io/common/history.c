#include "io/common/history.h"

static void drop_most_crowded(ice_history *history) {
  const double *at = history->iteration;
  int dropped = 1;
  for (int i = 2; i < history->count - 1; i++)
    if (at[i + 1] - at[i - 1] < at[dropped + 1] - at[dropped - 1]) dropped = i;
  history->count--;
  for (int i = dropped; i < history->count; i++) {
    history->iteration[i] = history->iteration[i + 1];
    history->residual[i] = history->residual[i + 1];
  }
}

void ice_history_add(ice_history *history, int64_t iteration, double residual) {
  while (history->count && history->iteration[history->count - 1] >= (double)iteration)
    history->count--;
  if (history->count == ICE_HISTORY_MOST) drop_most_crowded(history);
  history->iteration[history->count] = (double)iteration;
  history->residual[history->count++] = residual;
}
