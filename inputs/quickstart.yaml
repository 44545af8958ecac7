# Two tributaries join in an ice stream, which goes afloat and spreads past an ice rise.
# Bare numbers are metres, m/yr and SI; docs/decks.md explains the rest.
title: An ice stream with a shelf
mesh:
  rectangle: {x: [0, 200 km], y: [-30 km, 30 km], spacing: 1 km}
  refine: 0                 # each level splits every triangle in four

define:                     # names for the expressions below
  centre: 4000 * sin(x / 19e3)                              # the trough meanders,
  fork: 19e3 * exp(-(x / 70e3)^3)                           # has two arms upstream,
  width: 3000 + 0.035 * x + 45e3 * max(0, x / 80e3 - 1.5)^2 # and opens into a bay
  trough: exp(-((abs(y - centre) - fork) / width)^4)        # 1 inside it, 0 outside
  shoal: exp(-(hypot(x - 176e3, y + 11e3) / 7e3)^2)
  inland: 1300 * (1 - (x / (160e3 - 15e3 * trough))^1.5)    # the surface of the ice sheet

geometry:                   # base, surface and the grounding line follow from flotation
  bed: 100 - 0.0012 * x - 0.0045 * x * trough * (1 - 0.9 * shoal)
  thickness: max(inland - bed, 200 + (750 - 0.0035 * x) * trough)

rheology: {glen_exponent: 3, hardness: 1.5e8}
friction:
  law: weertman
  exponent: 3
  coefficient: 1e7 - 8.8e6 * trough * (1 - shoal)

boundaries:
  west: {type: velocity, vx: 0, vy: 0}   # the ice divide
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
