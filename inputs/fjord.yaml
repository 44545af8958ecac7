# A tidewater glacier between rock walls. Its front stands on a sill until the fjord warms, and then
# retreats through deep water to where the bed rises again.
title: A fjord glacier that calves
mesh:
  rectangle: {x: [0, 60 km], y: [-6 km, 6 km], spacing: 400}

define:
  floor_level: max(200 - 0.03 * x, -650) + 330 * exp(-((x - 44e3) / 3e3)^2)
  walls: 1600 * min((y / 4500)^6, 1)

geometry:
  bed: floor_level + walls
  surface: 'x < 44e3 ? max(bed, 60 + 6 * sqrt(44e3 - x)) : max(bed, 0)'

rheology: {hardness: 1.3e8}
friction: {law: budd, coefficient: 1.2, exponent: 3, pressure_limit: 0.02}

boundaries:
  west: {type: velocity, vx: 500, vy: 0, thickness: thickness}
  south: {type: free_slip}
  north: {type: free_slip}

calving:
  law: von_mises
  max_stress: 500 kPa
  min_thickness: 50
forcing:
  surface_mass_balance: -1
  frontal_melt: 't < 20 ? 100 : 900'   # [m/yr]

time: {end: 80}
output: {every: 5}
