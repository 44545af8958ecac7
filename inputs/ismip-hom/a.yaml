# ISMIP-HOM A (Pattyn et al. 2008, The Cryosphere 2, 95). Its domain is periodic, but by symmetry the
# flow crosses the lines through the bumps and hollows at right angles, or runs along them. So this
# square between them is enough. Try --set define.L=20km.
title: ISMIP-HOM A, frozen to a bumpy bed
define:
  L: 80 km
  bumps: sin(2 * pi * x / L) * sin(2 * pi * y / L)
  height: 5000 - x * tan(0.5 * pi / 180)    # far above the sea
mesh:
  rectangle: {x: [L / 4, 3 * L / 4], y: [L / 4, 3 * L / 4], spacing: L / 80}
constants: {ice_density: 910, gravity: 9.81}

geometry:
  surface: height
  bed: height - 1000 + 500 * bumps

rheology: {hardness: (1e-16 / year)^(-1 / 3), vertical_shear: on}
friction: {frozen: 1}

boundaries:
  west: &free_in_x {type: velocity, vy: 0}
  east: *free_in_x
  south: *free_in_x
  north: *free_in_x
