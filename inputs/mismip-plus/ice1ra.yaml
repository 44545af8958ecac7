title: MISMIP+ Ice1ra, the century after the melt has stopped
mesh: {file: ice1r.nc}
forcing: {basal_melt: 0}       # left out, the melt of ice1r.nc would go on
time: {start: 100, end: 200}
output: {file: ice1ra.nc, every: 10}
