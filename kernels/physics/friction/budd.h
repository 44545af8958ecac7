/* Budd et al. (1979): a power law that weakens with the effective pressure. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_BUDD, budd, ICE_DRAG_POWER, "c N^r U^(1/m)",
                 .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true,
                 .needs[ICE_FIELD_PRESSURE_EXPONENT] = true, .reads_pressure = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {
                     .pressure = 1, .speed = -1, .less_r = true})
#else
ICE_POINTWISE ice_drag ice_budd_drag(ice_bed_point bed) {
  return ice_drag_of(bed.area * bed.c * (bed.r == 1 ? bed.N : pow(bed.N, bed.r)), 0);
}

ICE_POINTWISE double ice_budd_stress_by(ice_bed_point bed, ice_field_id field, double U) {
  if (field == ICE_FIELD_FRICTION_COEFFICIENT) return pow(bed.N, bed.r) * pow(U, 1 / bed.m);
  if (field != ICE_FIELD_EFFECTIVE_PRESSURE) return 0;
  return bed.c * bed.r * pow(bed.N, bed.r - 1) * pow(U, 1 / bed.m);
}
#endif
