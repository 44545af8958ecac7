# The second half of the twin experiment. It sees the velocity of truth.yaml as a satellite might:
# with noise, with one value in a hundred far off, and with a hole 20 km wide.
title: The twin, fitted to its own spoilt velocity
mesh: {file: truth.nc}
rheology: {hardness: 2e8}                 # without the soft spot; the stored friction is not used

define:
  phase: x / 77 + y / 53
  draw_1: mod(43758.5 * sin(phase + 1), 1)   # as good as random, from 0 to 1
  draw_2: mod(43758.5 * sin(phase + 2), 1)
  draw_3: mod(43758.5 * sin(phase + 3), 1)
  spread: hypot(7, 0.07 * speed)
  in_hole: hypot(x - 50e3, y - 30e3) < 10.1e3

inversion:
  vx: "in_hole ? nan : vx + spread * (draw_1 - 0.5) + 300 * (draw_3 < 0.01)"
  vy: vy + spread * (draw_2 - 0.5)

output: {file: fit.nc}
