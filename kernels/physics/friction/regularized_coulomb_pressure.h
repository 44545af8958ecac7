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
#endif
