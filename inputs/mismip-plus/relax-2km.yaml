# A result is a mesh: it brings its last state, its laws, its boundaries and its forcing.
title: MISMIP+, settled at 2 km
mesh: {file: spin-up.nc, refine: 1}      # from 4 km to 2

# Stored fields are interpolated, so give the bed again to have all of its detail.
define:
  X: x / 300e3
  along: -150 - 728.8 * X^2 + 343.91 * X^4 - 50.57 * X^6
  across: 500 / (1 + exp(-(y - 64e3) / 2e3)) + 500 / (1 + exp((y - 16e3) / 2e3))
geometry:
  bed: max(along + across, -720)

time: {end: 6000}
output: {file: relax-2km.nc, every: 1000}
