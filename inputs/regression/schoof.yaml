title: A stream under Schoof's law
mesh: {rectangle: {x: [0, 100 km], y: [0, 20 km], spacing: 10 km}}
geometry: {bed: -200 - 0.005 * x - 0.004 * y, thickness: 900 - 0.006 * x}
rheology: {hardness: 1.9e8}
friction: {law: schoof, exponent: 3, coefficient: 4e6, coulomb: 0.05}
boundaries:
  west: {type: velocity, vx: 50, vy: 0}
  south: {type: free_slip}
  north: {type: free_slip}
