# Never edit this folder's files, nor make them again. icestream 0.1.0 made them here, with:
#
#   icestream convert stream.yaml stream.mesh.nc
#   icestream run stream.yaml -o stream.result.nc
#   icestream run stream.yaml -o /dev/null --set solver.method=METHOD \
#     --set checkpoint.file=stream.METHOD.checkpoint.nc --set 'checkpoint.wall_interval=1e-6 s'
#
# and, so that its last checkpoint is far from the answer, solver.tolerance=1e-3 for pt.
title: A stream and its shelf, in format version 1
mesh:
  rectangle: {x: [0, 40 km], y: [0, 12 km], spacing: 4 km}
constants: {ice_density: 910, water_density: 1025, gravity: 9.8, year: 31536000}
define:
  trough: exp(-((y - 5e3) / 6e3)^2)
geometry:
  bed: -150 - 0.012 * x - 80 * trough
  thickness: 750 - 0.009 * x + 15 * sin(x / 7e3)
  sea_level: 2
rheology: {glen_exponent: 3, hardness: 1.6e8 + 4e7 * trough}
friction:
  law: schoof
  coefficient: 4e6 * (1.5 - trough)
  coulomb: 0.4
  interpolate: sqrt
  water_pressure: signed_ocean
  pressure_limit: 0.01
grounding_line: {friction: subelement_2}
boundaries:
  west: {type: velocity, vx: 0.1 km/yr, vy: 0, thickness: 750}
  south: {type: free_slip}
  north: {type: stress_free}
  east: {type: front}
solver: {tolerance: 1e-10}
