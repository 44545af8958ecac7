# MISMIP3d (Pattyn et al. 2013, J. Glaciol. 59, 410): does a grounding line come back after it has
# been pushed? Run this, perturb.yaml and restore.yaml, in that order.
title: MISMIP3d Stnd, grown from a thin slab
mesh:
  rectangle: {x: [0, 800 km], y: [0, 50 km], spacing: 2 km}   # half the stream, from its middle
constants: {ice_density: 900, water_density: 1000, gravity: 9.8}
geometry: {bed: -100 - x / 1000, thickness: 100}
rheology: {hardness: 1e-25^(-1 / 3)}
friction: {law: weertman, coefficient: 1e7, exponent: 3}
boundaries:
  west: {type: free_slip}
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}
forcing: {surface_mass_balance: 0.5}
time: {end: 34000}
output: {file: standard.nc, every: 2000}
