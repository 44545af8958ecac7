# The Great Aletsch Glacier at 100 m, fitted to its observed velocity, and then a century on. It
# reads the file that aletsch.yaml does. The climate is a rough guess: this is no projection.
title: A century of the Great Aletsch Glacier
define:
  thk: {file: &data aletsch_invert_input.nc}
  usurf: {file: *data}
  above: surface - (3000 + 2 * t)         # the snowline, which rises [m]
  most: "thk > 0 ? 2 : 0"                 # snow [m/yr]; the file leaves the other glaciers out

mesh:
  raster: {mask: usurf > 0}               # the rock too, so that ice can spread

geometry: {thickness: thk, bed: usurf - thk}
rheology: {hardness: 7.5e7, vertical_shear: on}

inversion:
  vx: {file: *data, variable: uvelsurfobs, missing: 0}
  vy: {file: *data, variable: vvelsurfobs, missing: 0}

forcing: {surface_mass_balance: "min(0.009 * above, 0.005 * above, most)"}
time: {end: 100}
output: {every: 10}
