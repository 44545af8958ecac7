# Antarctica at 32 km, fitted to the MEaSUREs velocity (Rignot et al. 2011) on the geometry of
# BedMachine v2 (Morlighem et al. 2020). Put the repository palma-ice/yelmo's regridded copies of
# the two beside a copy of this deck, as velocity.nc and topography.nc.
title: Antarctica, fitted to its observed velocity
define:
  H_ice: {file: &data topography.nc}
mesh:
  raster: {mask: H_ice > 10}
geometry:
  thickness: max(H_ice, 0)                # regridding has left values of -2e-11
  bed: {file: *data, variable: z_bed}
rheology: {hardness: 2e8, vertical_shear: on}

inversion:
  vx: {file: &map velocity.nc, variable: ux_srf, missing: 0}
  vy: {file: *map, variable: uy_srf, missing: 0}
