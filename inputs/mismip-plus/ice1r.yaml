title: MISMIP+ Ice1r, a century of melt under the deep ice
mesh: {file: relax-1km.nc}
forcing:
  # It reads the state, so it is worked out again at each step. It acts only where ice floats.
  basal_melt: 0.2 * tanh((base - bed) / 75) * max(-100 - base, 0)
grounding_line: {melt: none}   # on triangles that are partly grounded; this is the default
time: {end: 100}
output: {file: ice1r.nc, every: 10}
