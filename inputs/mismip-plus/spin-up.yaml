# MISMIP+ (Asay-Davis et al. 2016, Geosci. Model Dev. 9, 2471): an ice stream in a trough, whose
# shelf holds it back on a bed that deepens inland. The decks of this folder start from each
# other's results, so run them in order: this, the two relax-*.yaml, and the experiments.
title: MISMIP+, grown from a thin slab
mesh:
  rectangle: {x: [0, 640 km], y: [0, 80 km], spacing: 4 km}
constants: {ice_density: 918, water_density: 1028, gravity: 9.81}

define:
  A: 2.1e-17   # [Pa^-3 yr^-1], tuned to put the grounding line at 450 km; try --set define.A=...
  X: x / 300e3
  along: -150 - 728.8 * X^2 + 343.91 * X^4 - 50.57 * X^6
  across: 500 / (1 + exp(-(y - 64e3) / 2e3)) + 500 / (1 + exp((y - 16e3) / 2e3))

geometry:
  bed: max(along + across, -720)
  thickness: 100                         # only the start: from there it evolves

rheology: {hardness: (A / year)^(-1 / 3)}   # `year` is its length in seconds
friction: {law: weertman, coefficient: 3.16e6, exponent: 3}

boundaries:
  west: {type: free_slip}                # the ice divide
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}                    # ice that reaches it is gone

forcing: {surface_mass_balance: 0.3}     # [m/yr] of ice
time: {end: 20000}                       # with an end, the ice evolves; steps choose themselves
output: {file: spin-up.nc, every: 1000}
