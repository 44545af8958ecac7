/* Schoof (2005): a power law that levels off smoothly at Iken's bound, f N. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_SCHOOF, schoof, ICE_DRAG_SATURATING, "f N (U / (U + (f N / c)^m))^(1/m)",
                 .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true, .needs[ICE_FIELD_COULOMB] = true,
                 .reads_pressure = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {.pressure = 1, .speed = -1})
#else
ICE_POINTWISE ice_drag ice_schoof_drag(ice_bed_point bed) {
  if (bed.c == 0) return ice_drag_of(0, 0);
  const double bound = bed.f * bed.N, most = 1e200; /* an all but zero c must not overflow */
  return ice_drag_of(bed.area * bound, fmin(pow(bound / bed.c, bed.m), most));
}

ICE_POINTWISE double ice_schoof_stress_by(ice_bed_point bed, ice_field_id field, double U) {
  if (bed.c == 0 && bed.f * bed.N == 0) return 0;
  const double excess = U * pow(bed.c / (bed.f * bed.N), bed.m); /* over the speed of levelling */
  return ice_weertman_stress_by(bed, field, U) * pow(1 + excess, -1 - 1 / bed.m) +
         ice_coulomb_limit_by(bed, field) * pow(1 + 1 / excess, -1 - 1 / bed.m);
}
#endif
