# A century of Antarctica from BedMachine v2 (Morlighem et al. 2020) at 32 km. Put
# ANT-32KM_TOPO-BedMachine.nc, from the repository palma-ice/yelmo, beside a copy of this deck as
# topography.nc.
# Hardness, friction, snowfall and melt are rough guesses: this is no projection.
title: Antarctica from BedMachine, with calving
define:
  H_ice: {file: &data topography.nc}
  z_bed: {file: *data}

mesh:
  raster: {mask: z_bed > -1e5}            # the ocean too, so that fronts can advance

geometry:                                 # the front starts at the edge of the ice's cells
  thickness: max(H_ice, 0)                # regridding has left values of -2e-11
  bed: z_bed

rheology: {hardness: 2.1e8, vertical_shear: on}
friction:                                 # weakest near flotation, and in deep troughs
  law: budd
  exponent: 1
  pressure_limit: 0.02
  coefficient: 1e4 * exp(min(bed, 0) / 700)

forcing: {surface_mass_balance: 0.15, basal_melt: 0.7}
calving: {law: von_mises, min_thickness: 50}
time: {end: 100}
output: {every: 25}
