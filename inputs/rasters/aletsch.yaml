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

rheology: {hardness: 7.5e7, vertical_shear: on}   # temperate ice
friction: {law: weertman, exponent: 3, coefficient: 4e7}   # a guess; aletsch-century.yaml fits it
