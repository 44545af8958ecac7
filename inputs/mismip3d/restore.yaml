title: MISMIP3d P75R, with the bed as it was
mesh: {file: perturb.nc}
friction: {coefficient: 1e7}
time: {start: 100, end: 10100}
output: {file: restore.nc, every: 1000}
