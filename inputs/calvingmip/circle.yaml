# CalvingMIP (Jordan and others; github.com/JRowanJordan/CalvingMIP): ice caps with shelves, whose
# fronts are held, or made to retreat and advance. circle-retreat.yaml goes on from this deck's
# result, and thule-retreat.yaml from that of thule.yaml. The mesh is a quarter of the ice cap, whose
# symmetry gives the rest.
title: CalvingMIP 1, a circular ice cap grown from nothing
mesh:
  rectangle: {x: [0, 800 km], y: [0, 800 km], spacing: 10 km}

define:
  r: hypot(x, y)

geometry:
  bed: 900 - 2900 * (r / 800e3)^2
  thickness: 0

rheology: {hardness: 2.2064e8}
friction: {law: weertman, coefficient: 3.16e6, exponent: 3}

boundaries:
  west: {type: free_slip}
  south: {type: free_slip}

forcing: {surface_mass_balance: 0.3}
calving: {mask: r - 750e3}   # a distance, so that the front can lie between vertices
time: {end: 10000}
output: {file: circle.nc, every: 1000}
