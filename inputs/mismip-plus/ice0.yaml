title: MISMIP+ Ice0, a century without melt
mesh: {file: relax-1km.nc}
time: {end: 100}
output: {file: ice0.nc, every: 10}
