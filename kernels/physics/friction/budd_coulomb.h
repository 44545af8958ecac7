/* Budd's law with a Coulomb limit, as ISSM's frictioncoulomb. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_BUDD_COULOMB, budd_coulomb, ICE_DRAG_CAPPED, "min(c N^r U^(1/m), f N)",
                 .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true,
                 .needs[ICE_FIELD_PRESSURE_EXPONENT] = true, .needs[ICE_FIELD_COULOMB] = true,
                 .reads_pressure = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {
                     .pressure = 1, .speed = -1, .less_r = true})
#else
ICE_POINTWISE ice_drag ice_budd_coulomb_drag(ice_bed_point bed) {
  return ice_drag_of(ice_budd_drag(bed).strength, bed.area * (bed.f * bed.N));
}

ICE_POINTWISE double ice_budd_coulomb_stress_by(ice_bed_point bed, ice_field_id field, double U) {
  const bool yields = bed.c * pow(bed.N, bed.r) * pow(U, 1 / bed.m) >= bed.f * bed.N;
  return yields ? ice_coulomb_limit_by(bed, field) : ice_budd_stress_by(bed, field, U);
}
#endif
