# A tidewater glacier between rock walls. Its front stands on a sill until the fjord warms, and then
# retreats through deep water to where the bed rises again.
title: A fjord glacier that calves
mesh:
  rectangle: {x: [0, 60 km], y: [-6 km, 6 km], spacing: 500}

define:
  floor_level: max(200 - 0.03 * x, -650) + 330 * exp(-((x - 44e3) / 3e3)^2)
  walls: 1600 * min((y / 4500)^6, 1)

geometry:
  bed: floor_level + walls
  surface: 'x < 44e3 ? max(bed, 60 + 4 * sqrt(44e3 - x)) : max(bed, 0)'

rheology: {hardness: 1.3e8}
friction: {law: weertman, coefficient: 3.5e6}

boundaries:
  west: {type: velocity, vx: 1500, vy: 0, thickness: thickness}
  south: {type: free_slip}
  north: {type: free_slip}

calving:
  law: von_mises
  max_stress: 700 kPa
  min_thickness: 50
forcing:
  surface_mass_balance: -1
  frontal_melt: 't < 20 ? 100 : 1200'   # [m/yr]

time: {end: 60}
output: {every: 5}
