title: MISMIP3d P75S, a century with a slippery patch at the grounding line
mesh: {file: standard.nc}
define:
  line: 613 km   # where standard.yaml leaves the grounding line
friction:
  # An expression that names its own field reads the stored one.
  coefficient: friction_coefficient * (1 - 0.75 * exp(-((x - line) / 150e3)^2 / 2 - (y / 10e3)^2 / 2))
time: {end: 100}
output: {file: perturb.nc, every: 10}
