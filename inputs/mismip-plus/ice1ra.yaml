title: MISMIP+ Ice1ra, the century after the melt has stopped
mesh: {file: ice1r.nc}
forcing: {basal_melt: 0}       # left out, it would be the last that ice1r.nc holds
time: {start: 100, end: 200}
output: {file: ice1ra.nc, every: 10}
