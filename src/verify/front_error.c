#include "verify/front_error.h"

#include "base/exact_sum.h"
#include "physics/contour.h"

#include <stdlib.h>

typedef struct {
  ice_exact_sum squares, length;
  double largest;
} integrals;

/* By Simpson's rule. */
static void integrate(integrals *sums, const ice_source *exact, ice_corner_vectors position,
                      ice_cut cut) {
  const double length = ice_cut_segment(cut, position).length, weights[] = {1, 4, 1};
  for (int q = 0; q < 3; q++) {
    const ice_corners point =
        ice_point_from_lone(cut, cut.along_next * q / 2, cut.along_last * (2 - q) / 2);
    const double distance = ice_case_value(exact, ice_interpolate(position.x, point),
                                           ice_interpolate(position.y, point));
    ice_exact_sum_add(&sums->squares, length * weights[q] / 6 * distance * distance);
    sums->largest = fmax(sums->largest, fabs(distance));
  }
  ice_exact_sum_add(&sums->length, length);
}

ice_front_error ice_front_error_of(const ice_mesh *mesh, const double *level,
                                   const ice_source *exact) {
  ice_selection corners = ice_mesh_select_corners(mesh, 0, mesh->faces.count);
  ice_corners *x = ice_selection_read(&corners, mesh->x, sizeof(double));
  ice_corners *y = ice_selection_read(&corners, mesh->y, sizeof(double));
  ice_corners *levels = ice_selection_read(&corners, level, sizeof(double));
  integrals sums = {0};
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const ice_cut cut = ice_contour_cut(levels[f]);
    if (cut.is_cut) integrate(&sums, exact, (ice_corner_vectors){x[f], y[f]}, cut);
  }
  free(x);
  free(y);
  free(levels);
  ice_selection_free(&corners);
  ice_comm_sum(mesh->comm, sums.squares.word, ICE_SUM_WORDS);
  ice_comm_sum(mesh->comm, sums.length.word, ICE_SUM_WORDS);
  ice_comm_max_real(mesh->comm, &sums.largest, 1);
  const double length = ice_exact_sum_value(&sums.length);
  if (length == 0) return (ice_front_error){INFINITY, INFINITY};
  return (ice_front_error){sqrt(ice_exact_sum_value(&sums.squares) / length), sums.largest};
}
