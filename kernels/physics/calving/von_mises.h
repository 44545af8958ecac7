/* Morlighem et al. (2016, Geophys. Res. Lett. 43, 2659), with ISSM's thresholds. */
#ifdef ICE_CALVING_LAW
ICE_CALVING_LAW(ICE_VON_MISES, von_mises, ICE_CALVES_BY_RATE,
                "the speed times the tensile stress over `max_stress`", ICE_FIELD_MAX_STRESS,
                ICE_FIELD_MAX_STRESS_AFLOAT)
#else
ICE_POINTWISE double ice_von_mises_calving(ice_calving_point ice) {
  const double tensile_squared = (ice.most * ice.most + ice.least * ice.least) / 2;
  const double stress = sqrt(3.0) * ice.hardness * pow(tensile_squared, 0.5 / ice.n);
  const double limit = ice_calving_constant(ice, ICE_FIELD_MAX_STRESS, ice.floats ? 150e3 : 1e6);
  return ice.speed * stress /
         (ice.floats ? ice_calving_constant(ice, ICE_FIELD_MAX_STRESS_AFLOAT, limit) : limit);
}
#endif
