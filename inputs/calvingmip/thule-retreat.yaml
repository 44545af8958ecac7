title: CalvingMIP 4, whose shelves retreat for 500 years and then advance freely
mesh: {file: thule.nc}   # with its mask, which keeps the front within 750 km
calving:
  rate: 't < 500 && ocean_levelset < 0 ? speed + 750 * sin(2 * pi * t / 1000) : 0'
time: {end: 1000}
output: {file: thule-retreat.nc, every: 100}
