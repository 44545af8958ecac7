#include "output/diagnostics.h"

/* As Gregory et al. (2019, Surv. Geophys. 40, 1251) have them. */
static const double OCEAN_AREA = 3.625e14;      /* [m^2] */
static const double FRESH_WATER_DENSITY = 1000; /* [kg m^-3] */

static const ice_diagnostic fluxes[ICE_BUDGET_TERMS] = {
    [ICE_BUDGET_SURFACE] = {"surface_mass_balance_flux", .long_name = "mass gained at the surface",
                            "tendency_of_land_ice_mass_due_to_surface_mass_balance", "tendacabf"},
    [ICE_BUDGET_BASAL_MELT] = {"basal_melt_flux", .long_name = "mass gained under floating ice",
                               "tendency_of_land_ice_mass_due_to_basal_mass_balance",
                               "tendlibmassbffl"},
    [ICE_BUDGET_GROUNDED_MELT] = {"grounded_melt_flux",
                                  .long_name = "mass gained under grounded ice"},
    [ICE_BUDGET_FRONT] = {"front_flux", .long_name = "mass gained across the front",
                          "tendency_of_land_ice_mass_due_to_calving", "tendlicalvf"},
    [ICE_BUDGET_BOUNDARY] =
        {"boundary_flux",
         .long_name = "mass gained across other boundaries, and by keeping thickness fixed"},
    [ICE_BUDGET_MIN_THICKNESS] = {"min_thickness_flux",
                                  .long_name = "mass gained by keeping the minimum thickness"},
    [ICE_BUDGET_ICEBERGS] = {"loose_ice_flux", .long_name = "mass gained by removing loose ice"},
    [ICE_BUDGET_GROUNDING_LINE] = {"grounding_line_flux",
                                   .long_name = "mass that goes afloat across the grounding line",
                                   .ismip6_name = "tendligroundf"},
};

const char *ice_budget_term_name(ice_budget_term book) { return fluxes[book].name; }

ice_status ice_diagnose(const ice_model *model, ice_diagnostic diagnostics[ICE_DIAGNOSTICS],
                        ice_error *err) {
  const ice_deck *deck = &model->sim->problem->deck;
  const double density = deck->physics.ice_density;
  const double volume = ice_model_total(model, ICE_VOLUME, err);
  const double above = ice_model_total(model, ICE_VOLUME_ABOVE_FLOTATION, err);
  const double grounded = ice_model_total(model, ICE_GROUNDED_AREA, err);
  const double floating = ice_model_total(model, ICE_FLOATING_AREA, err);
  const ice_diagnostic of_state[ICE_DIAGNOSTICS - ICE_BUDGET_TERMS] = {
      {"ice_volume", "m3", "volume of ice", .value = volume},
      {"volume_above_flotation", "m3", "volume above flotation", .value = above},
      {"ice_mass", "kg", "mass of ice", "land_ice_mass", "lim", density * volume},
      {"mass_above_flotation", "kg", "mass above flotation",
       "land_ice_mass_not_displacing_sea_water", "limnsw", density * above},
      {"sea_level_equivalent", "m", "rise of the sea if the mass above flotation melted",
       .value = density * above / (FRESH_WATER_DENSITY * OCEAN_AREA)},
      {"grounded_area", "m2", "area of grounded ice", "grounded_ice_sheet_area", "iareagr",
       grounded},
      {"floating_area", "m2", "area of floating ice", "floating_ice_shelf_area", "iareafl",
       floating},
      {"budget_error", "m3", "change in volume since the start that no flux explains",
       .value = ice_model_budget_error(model, err)}};
  memcpy(diagnostics, of_state, sizeof of_state);

  const ice_mass_budget *now = &model->now, *before = &model->written[0];
  const double years = (now->elapsed - before->elapsed) / deck->year, gigatonne = 1e12;
  for (ice_budget_term book = 0; book < ICE_BUDGET_TERMS; book++) {
    ice_diagnostic *flux = &diagnostics[ICE_COUNT(of_state) + book];
    *flux = fluxes[book];
    flux->units = "Gt yr-1";
    flux->value =
        years > 0 ? density / gigatonne * (now->booked[book] - before->booked[book]) / years : NAN;
  }
  return err->status;
}
