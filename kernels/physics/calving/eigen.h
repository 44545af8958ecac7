/* Levermann et al. (2012, The Cryosphere 6, 273), with ISSM's factor. */
#ifdef ICE_CALVING_LAW
ICE_CALVING_LAW(ICE_EIGENCALVING, eigen, ICE_CALVES_BY_RATE,
                "`eigen_factor` times both principal strain rates, where both stretch",
                ICE_FIELD_EIGEN_FACTOR, ICE_FIELD_EIGEN_FACTOR)
#else
ICE_POINTWISE double ice_eigen_calving(ice_calving_point ice) {
  return ice_calving_constant(ice, ICE_FIELD_EIGEN_FACTOR, 2e13) * ice.most * ice.least;
}
#endif
