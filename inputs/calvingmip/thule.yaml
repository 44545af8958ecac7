title: CalvingMIP 3, Thule grown from nothing
mesh:
  rectangle: {x: [0, 800 km], y: [0, 800 km], spacing: 10 km}

define:
  r: hypot(x, y)
  R: 800 km
  wavelength: R - R / 2 * cos(2 * atan2(y, x))

geometry:
  bed: 900 - 2900 * (r / R)^2 + 1100 * cos(3 * pi * r / wavelength)
  thickness: 0

rheology: {hardness: 2.2064e8}
friction: {law: weertman, coefficient: 3.16e6, exponent: 3}

boundaries:
  west: {type: free_slip}
  south: {type: free_slip}

forcing: {surface_mass_balance: 0.3}
calving: {mask: r - 750e3}   # a distance, so that the front can lie between vertices
time: {end: 10000}
output: {file: thule.nc, every: 1000}
