# The Great Aletsch Glacier at 100 m, from its surface and thickness alone. Put
# aletsch_invert_input.nc, from the repository instructed-glacier-model/igm-examples, beside a copy
# of this deck. Sliding stands in for the shearing that the shallow-shelf equations leave out.
title: The Great Aletsch Glacier
mesh:
  raster:
    mask: {file: &data aletsch_invert_input.nc, variable: thk}

geometry:
  surface: {file: *data, variable: usurf}
  thickness: {file: *data, variable: thk}

rheology: {hardness: 7.5e7}               # temperate ice
friction: {law: weertman, exponent: 3, coefficient: 1.3e7}
