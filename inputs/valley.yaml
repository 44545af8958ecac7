# A glacier that grows from bare rock, and melts away as the snowline rises.
title: A valley glacier
mesh:
  rectangle: {x: [0, 12 km], y: [-2 km, 2 km], spacing: 100}
define:
  thalweg: 3400 - 0.2 * x + 6e-6 * x^2        # steep at the head, and gentle at the foot
  middle: 300 * sin(x / 1500)               # it winds
  snowline: 2900 + 6 * max(t - 200, 0)      # the height of no net gain [m]

geometry:
  bed: thalweg + 700 * (1 - exp(-((y - middle) / 1100)^2))
  thickness: 0

rheology: {hardness: 7.5e7, vertical_shear: on}   # temperate ice
friction: {law: weertman, exponent: 3, coefficient: 2e7}

boundaries: {west: {type: free_slip}}       # a divide

forcing:                                    # [m/yr] of ice; wind keeps the ridges bare
  surface_mass_balance: min(0.007 * (surface - snowline), 2 - 3 * ((y - middle) / 1200)^2)
time: {end: 450}
output: {every: 25}
