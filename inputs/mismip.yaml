# MISMIP experiment 1a (Pattyn et al. 2012, The Cryosphere 6, 573): a marine ice sheet along one
# flow line, whose ice gets stiffer every 30,000 years, so that its grounding line advances.
title: MISMIP 1a
mesh:
  rectangle: {x: [0, 1800 km], y: [0, 4 km], spacing: 4 km}   # a flow line is a strip, one cell wide
constants: {ice_density: 900, water_density: 1000, gravity: 9.8}

define:
  stage: max(ceil(t / 30000), 1)           # 1 to 9; `t` is the time in years
  A: 1e-23 * 10^(-stage / 3)               # [Pa^-3 s^-1]

geometry: {bed: 720 - 778.5 * x / 750e3, thickness: 10}
rheology: {hardness: A^(-1 / 3)}           # it reads t, so it changes as the run goes on
friction: {law: weertman, coefficient: 7.624e6, exponent: 3}

boundaries:
  west: {type: free_slip}                  # the ice divide
  south: {type: free_slip}
  north: {type: free_slip}
  east: {type: front}

forcing: {surface_mass_balance: 0.3}
time:
  end: 270000
output: {every: 30000}
