/* A Coulomb law that sets in at a speed which grows with the effective pressure. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_REGULARIZED_COULOMB_PRESSURE, regularized_coulomb_pressure,
                 ICE_DRAG_SATURATING, "f N (U / (U + (K N)^m))^(1/m)",
                 .needs[ICE_FIELD_COULOMB] = true, .needs[ICE_FIELD_THRESHOLD_FACTOR] = true,
                 .reads_pressure = true,
                 .unit[ICE_FIELD_THRESHOLD_FACTOR] = {.pressure = -1, .speed = 1})
#else
ICE_POINTWISE ice_drag ice_regularized_coulomb_pressure_drag(ice_bed_point bed) {
  const double K = ice_bed_field(bed, ICE_FIELD_THRESHOLD_FACTOR);
  return ice_drag_of(bed.area * (bed.f * bed.N), pow(K * bed.N, bed.m));
}

ICE_POINTWISE double ice_regularized_coulomb_pressure_stress_by(ice_bed_point bed,
                                                                ice_field_id field, double U) {
  const double KN = ice_bed_field(bed, ICE_FIELD_THRESHOLD_FACTOR) * bed.N;
  const double share = U / (U + pow(KN, bed.m)), root = pow(share, 1 / bed.m);
  if (field == ICE_FIELD_COULOMB) return bed.N * root;
  if (field == ICE_FIELD_EFFECTIVE_PRESSURE) return bed.f * root * share;
  if (field != ICE_FIELD_THRESHOLD_FACTOR || bed.N == 0) return 0;
  return -bed.f * bed.N * bed.N * root * pow(KN, bed.m - 1) * share / U;
}
#endif
