title: MISMIP+, settled at 1 km
mesh: {file: relax-2km.nc, refine: 1}
define:
  X: x / 300e3
  along: -150 - 728.8 * X^2 + 343.91 * X^4 - 50.57 * X^6
  across: 500 / (1 + exp(-(y - 64e3) / 2e3)) + 500 / (1 + exp((y - 16e3) / 2e3))
geometry:
  bed: max(along + across, -720)

time: {start: 0, end: 7000}
output:
  file: relax-1km.nc
  every: 40                  # the grounded fringes come and go within decades, so judge by means
  fields: [ocean_levelset]   # beside thickness and velocity, which each step always has
checkpoint: {wall_interval: 10 min}   # after a stop, go on with --restart relax-1km.checkpoint.nc
