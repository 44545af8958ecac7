title: CalvingMIP 2, whose front retreats by 95.5 km and returns
mesh: {file: circle.nc}
calving:
  rate: speed + 300 * sin(2 * pi * t / 1000)
  mask: -1                       # in place of the one that circle.nc holds
time: {end: 1000}
output: {file: circle-retreat.nc, every: 100}
