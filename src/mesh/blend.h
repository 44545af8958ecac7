/* Bilinear interpolation in which some of the four grid points are left out. */
#ifndef ICE_MESH_BLEND_H
#define ICE_MESH_BLEND_H

#include "base/types.h"

/* Of the south-west, south-east, north-west and north-east points; 0 for one that is left out. */
typedef struct {
  double of[4];
} ice_weights;

/* At these shares of the way east and north. A weight that only rounding leaves counts as 0, so
 * that a gap there spoils nothing. */
ICE_POINTWISE ice_weights ice_weights_at(double east, double north) {
  ice_weights weights;
  for (int k = 0; k < 4; k++) {
    const double weight = (k % 2 ? east : 1 - east) * (k / 2 ? north : 1 - north);
    weights.of[k] = weight > 1e-6 ? weight : 0;
  }
  return weights;
}

/* Leaves only the nearest point; of several, the southernmost and then the westernmost. */
ICE_POINTWISE void ice_weights_keep_largest(ice_weights *weights) {
  int largest = 0;
  for (int k = 1; k < 4; k++)
    if (weights->of[k] > weights->of[largest]) largest = k;
  for (int k = 0; k < 4; k++)
    if (k != largest) weights->of[k] = 0;
}

ICE_POINTWISE int ice_weights_count(ice_weights weights) {
  return (weights.of[0] > 0) + (weights.of[1] > 0) + (weights.of[2] > 0) + (weights.of[3] > 0);
}

/* A running mean, so that equal values keep their bits. */
ICE_POINTWISE double ice_weighted_mean(ice_weights weights, const double values[4]) {
  double mean = 0, total = 0;
  for (int k = 0; k < 4; k++) {
    if (weights.of[k] == 0) continue;
    total += weights.of[k];
    mean += (values[k] - mean) * (weights.of[k] / total);
  }
  return mean;
}

#endif
