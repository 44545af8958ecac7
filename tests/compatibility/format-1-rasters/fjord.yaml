# Never edit this folder's files, nor make them again. icestream 0.1.0 made them here, with:
#
#   icestream run fjord.yaml --set time.end=2 --set checkpoint.file=mask.checkpoint.nc \
#     -o mask.result.nc
#   icestream run fjord.yaml --set time.end=2 --set checkpoint.file=sea.checkpoint.nc \
#     -o /dev/null --set 'mesh.raster.mask=b < 1e9'
#   icestream run fjord.yaml --set checkpoint.file=solve.checkpoint.nc \
#     -o /dev/null --set 'checkpoint.wall_interval=1e-6 s'
#
# survey.nc has a shelf that is 300 m thick for x < 7 km and |y| < 2 km, over a bed at -600 m and
# between walls of rock at 250 m. Its melt is (1 + x / 10 km) m/yr off the rock, and 0 on it.
title: A shelf in a fjord, from rasters
define:
  H: {file: &data survey.nc}
  b: {file: *data}
  melt: {file: *data}
mesh: {raster: {mask: H > 0}}
geometry: {thickness: H, bed: b}
rheology: {hardness: 1.9e8}
friction: {coefficient: 1e6}
forcing: {basal_melt: melt * (1 + t / 10)}
boundaries:
  west: {type: velocity, vx: 100, vy: 0}
solver: {tolerance: 1e-10}
output: {every: 1}
