/* Joughin et al. (2019): a power law that levels off at a given speed. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_REGULARIZED_COULOMB, regularized_coulomb, ICE_DRAG_SATURATING,
                 "c (U / (1 + U / u0))^(1/m)", .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true,
                 .needs[ICE_FIELD_THRESHOLD_SPEED] = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {.pressure = 1, .speed = -1})
#else
ICE_POINTWISE ice_drag ice_regularized_coulomb_drag(ice_bed_point bed) {
  const double u0 = ice_bed_field(bed, ICE_FIELD_THRESHOLD_SPEED);
  return ice_drag_of(bed.area * bed.c * pow(u0, 1 / bed.m), u0);
}

ICE_POINTWISE double ice_regularized_coulomb_stress_by(ice_bed_point bed, ice_field_id field,
                                                       double U) {
  const double u0 = ice_bed_field(bed, ICE_FIELD_THRESHOLD_SPEED);
  const double by_c = pow(U * u0 / (U + u0), 1 / bed.m);
  if (field == ICE_FIELD_FRICTION_COEFFICIENT) return by_c;
  return field == ICE_FIELD_THRESHOLD_SPEED ? bed.c * by_c * U / (bed.m * u0 * (U + u0)) : 0;
}
#endif
