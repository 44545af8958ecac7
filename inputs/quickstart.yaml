# An ice stream that slides down a trough, goes afloat, and spreads as a shelf.
# Bare numbers are metres, m/yr and SI; docs/decks.md explains the rest.
title: An ice stream with a shelf
mesh:
  rectangle: {x: [0, 200 km], y: [-30 km, 30 km], spacing: 1 km}
  refine: 0                 # each level splits every triangle in four

define:                     # names for the expressions below
  centre: 4000 * sin(x / 22e3) * exp(-(x / 120e3)^4)  # the trough meanders
  trough: exp(-((y - centre) / 11e3)^4)               # 1 inside it, 0 outside

geometry:                   # base, surface and the grounding line follow from flotation
  bed: 150 - 0.0036 * x - 350 * trough
  thickness: 250 + (1000 + 350 * trough) * exp(-(x / 105e3)^2)

rheology: {glen_exponent: 3, hardness: 1.7e8}
friction:
  law: weertman
  exponent: 3
  coefficient: 1.2e7 - 1.0e7 * trough

boundaries:
  west: {type: velocity, vx: 0, vy: 0}   # the ice divide
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
