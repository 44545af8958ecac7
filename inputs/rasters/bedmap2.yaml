# Antarctica from Bedmap2 (Fretwell et al. 2013) at 50 km. Put bedmap2_schmidtko14_50km.nc, from
# the repository pism/pism, beside a copy of this deck. Its thickness is marked as a model's state,
# and has wider shelves than today's: Larsen joins Ronne, and Ross reaches 400 km further north.
# Hardness and friction are rough guesses: the pattern of flow is right, but not its speeds.
title: Antarctica from Bedmap2
mesh:
  raster:
    mask: {file: &data bedmap2_schmidtko14_50km.nc, variable: thk}

geometry:                                 # the surface follows from flotation
  thickness: {file: *data, variable: thk}
  bed: {file: *data, variable: topg}

rheology: {hardness: 2.1e8, vertical_shear: on}
friction:                                 # weakest near flotation, and in deep troughs
  law: budd
  exponent: 1
  pressure_limit: 0.02
  coefficient: 1e4 * exp(min(bed, 0) / 700)
