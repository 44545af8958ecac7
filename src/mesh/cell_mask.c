#include "mesh/cell_mask.h"

#include <stdlib.h>

void ice_cell_mask_destroy(ice_cell_mask *mask) {
  if (!mask) return;
  for (int i = 0; i < 2; i++) free(mask->axis[i].at);
  free(mask->row_start);
  free(mask->changes);
  free(mask);
}
