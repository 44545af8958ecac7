/* Tsai et al. (2015): a power law with a Coulomb limit. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_TSAI, tsai, ICE_DRAG_CAPPED, "min(c U^(1/m), f N)",
                 .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true, .needs[ICE_FIELD_COULOMB] = true,
                 .reads_pressure = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {.pressure = 1, .speed = -1})
#else
ICE_POINTWISE ice_drag ice_tsai_drag(ice_bed_point bed) {
  return ice_drag_of(bed.area * bed.c, bed.area * (bed.f * bed.N));
}

ICE_POINTWISE double ice_tsai_stress_by(ice_bed_point bed, ice_field_id field, double U) {
  const bool yields = bed.c * pow(U, 1 / bed.m) >= bed.f * bed.N;
  return yields ? ice_coulomb_limit_by(bed, field) : ice_weertman_stress_by(bed, field, U);
}
#endif
