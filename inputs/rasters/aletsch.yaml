# The Great Aletsch Glacier at 100 m, from its surface and thickness alone. Put
# aletsch_invert_input.nc, from the repository instructed-glacier-model/igm-examples, beside a copy
# of this deck.
title: The Great Aletsch Glacier
mesh:
  raster:
    mask: {file: &data aletsch_invert_input.nc, variable: thk}

geometry:
  surface: {file: *data, variable: usurf}
  thickness: {file: *data, variable: thk}
  bed: surface - thickness                # which only a run in time needs

rheology: {hardness: 7.5e7}               # temperate ice

# The shallow-shelf equations leave out shearing, so sliding stands in for it. This drag gives a
# slab the mean speed of the shallow-ice approximation, 2 H (stress / hardness)^3 / 5.
friction:
  law: weertman
  exponent: 3
  coefficient: hardness * cbrt(2.5 / max(thickness, 1))
