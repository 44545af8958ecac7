# ISMIP-HOM C (Pattyn et al. 2008, The Cryosphere 2, 95), on the square that a.yaml explains. Try
# --set define.L=20km.
title: ISMIP-HOM C, sliding over sticky and slippery patches
define:
  L: 80 km
  patches: sin(2 * pi * x / L) * sin(2 * pi * y / L)
mesh:
  rectangle: {x: [L / 4, 3 * L / 4], y: [L / 4, 3 * L / 4], spacing: L / 80}
constants: {ice_density: 910, gravity: 9.81}

geometry:
  bed: 4000 - x * tan(0.1 * pi / 180)       # far above the sea
  thickness: 1000

rheology: {hardness: (1e-16 / year)^(-1 / 3), vertical_shear: on}
friction: {law: weertman, exponent: 1, coefficient: year * 1000 * (1 + patches)}

boundaries:
  west: &free_in_x {type: velocity, vy: 0}
  east: *free_in_x
  south: *free_in_x
  north: *free_in_x
