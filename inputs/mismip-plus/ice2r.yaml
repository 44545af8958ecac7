title: MISMIP+ Ice2r, a century in which the outer shelf melts away
mesh: {file: relax-1km.nc}
forcing:
  basal_melt: 'x > 480e3 ? 100 : 0'   # quoted, since YAML has its own use for ': '
time: {end: 100}                      # ice may thin to nothing; time.min_thickness would keep a film
output: {file: ice2r.nc, every: 10}
