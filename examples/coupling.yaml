title: An ice stream whose shelf an ocean melts
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 2 km}}
geometry: {bed: -200 - 0.005 * x, thickness: 700 - 0.004 * x}
rheology: {hardness: 1.9e8}
friction: {law: weertman, coefficient: 2e6}
boundaries:
  west: {type: velocity, vx: 50, vy: 0, thickness: 700}
  south: {type: free_slip}
  north: {type: free_slip}
forcing: {surface_mass_balance: 0.3}
time: {start: 2000, end: 2010}
