/* No law beyond the given rate, which is added to any. */
#ifdef ICE_CALVING_LAW
ICE_CALVING_LAW(ICE_GIVEN_RATE, rate, ICE_CALVES_BY_RATE, "`calving.rate` alone",
                ICE_FIELD_CALVING_RATE, ICE_FIELD_CALVING_RATE)
#else
ICE_POINTWISE double ice_rate_calving(ice_calving_point ice) {
  (void)ice;
  return 0;
}
#endif
