/* Nick et al. (2010, J. Glaciol. 56, 781): crevasses open as far as tension exceeds the weight. */
#ifdef ICE_CALVING_LAW
ICE_CALVING_LAW(ICE_CREVASSE_DEPTH, crevasse_depth, ICE_CALVES_BY_CRITERION,
                "a cut wherever surface crevasses reach the sea, or with basal ones cross the ice",
                ICE_FIELD_CREVASSE_WATER, ICE_FIELD_CREVASSE_FRACTION)
#else
ICE_POINTWISE double ice_crevasse_depth_calving(ice_calving_point ice) {
  const ice_physics *physics = &ice.glacier->physics;
  const double rho = physics->ice_density, rho_w = physics->water_density, fresh_water = 1000;
  const double dry_depth = 2 * ice.tension / (rho * physics->gravity);
  const double from_above =
      dry_depth + fresh_water / rho * ice_calving_constant(ice, ICE_FIELD_CREVASSE_WATER, 0);
  const double above_flotation = fmax(ice.thickness - rho_w / rho * ice.water_depth, 0.0);
  const double from_below = rho / (rho_w - rho) * fmax(dry_depth - above_flotation, 0.0);
  const double freeboard = ice.thickness - fmin(rho / rho_w * ice.thickness, ice.water_depth);
  return fmax(from_above - freeboard,
              from_above + from_below -
                  ice_calving_constant(ice, ICE_FIELD_CREVASSE_FRACTION, 1) * ice.thickness);
}
#endif
