# Never edit this folder's files, nor make them again. icestream 0.1.0 made them here, with:
#
#   icestream run thinning.yaml -o /dev/null --set time.end=2002 \
#     --set checkpoint.file=thinning.checkpoint.nc
#   icestream run thinning.yaml -o thinning.result.nc
title: That stream, thinning
mesh: {file: stream.mesh.nc}
grounding_line: {melt: subelement_1}
forcing:
  surface_mass_balance: 0.3
  basal_melt: "base < -100 ? sqrt(-base) * (1 + (t - 2000) / 8) : 0"
time: {start: 2000, end: 2004, max_step: 0.05, min_thickness: 1}
solver: {tolerance: 1e-10}
output: {every: 1, fields: [ocean_levelset, basal_melt]}
