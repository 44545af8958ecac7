/* Weertman (1957): a power law. */
#ifdef ICE_FRICTION_LAW
ICE_FRICTION_LAW(ICE_WEERTMAN, weertman, ICE_DRAG_POWER, "c U^(1/m)",
                 .needs[ICE_FIELD_FRICTION_COEFFICIENT] = true,
                 .unit[ICE_FIELD_FRICTION_COEFFICIENT] = {.pressure = 1, .speed = -1})
#else
ICE_POINTWISE ice_drag ice_weertman_drag(ice_bed_point bed) {
  return ice_drag_of(bed.area * bed.c, 0);
}

ICE_POINTWISE double ice_weertman_stress_by(ice_bed_point bed, ice_field_id field, double U) {
  return field == ICE_FIELD_FRICTION_COEFFICIENT ? pow(U, 1 / bed.m) : 0;
}
#endif
