title: A stream whose shelf melts, and whose grounding line retreats
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 10 km}}
geometry: {bed: -200 - 0.005 * x - 0.004 * y, thickness: 720 - 0.005 * x}
rheology: {hardness: 1.9e8}
friction: {law: weertman, exponent: 3, coefficient: 2e6}
boundaries:
  west: {type: velocity, vx: 50, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
forcing: {surface_mass_balance: 0.3, basal_melt: -0.004 * base * (1 + t / 40)}
time: {end: 40, max_step: 1}
output: {every: 20, fields: [ocean_levelset]}
