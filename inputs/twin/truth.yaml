# The first half of a twin experiment: an ice stream whose friction and hardness are known. fit.yaml
# then has to find them from its velocity alone.
title: A winding ice stream, with a soft spot in its shelf
mesh:
  rectangle: {x: [0, 120 km], y: [0, 60 km], spacing: 1 km}

geometry:
  thickness: 1500 - x / 110
  bed: -300 - x / 300

define:
  stream: exp(-((y - 30e3 - 8e3 * sin(x / 15e3)) / 9e3)^2)
  soft_spot: exp(-(hypot(x - 107e3, y - 18e3) / 8e3)^2)

rheology:
  hardness: 2e8 * exp(-0.4 * soft_spot)
friction:
  law: weertman
  coefficient: 8e6 * exp(0.4 * sin(x / 5e3) * cos(y / 6e3) - 1.5 * stream)

boundaries:
  west: &wall {type: velocity, vx: 0, vy: 0}
  south: *wall
  north: *wall
  east: {type: front}

output: {file: truth.nc}
