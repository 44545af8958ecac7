#include "output/diagnostics.h"

/* As Gregory et al. (2019, Surv. Geophys. 40, 1251) have them. */
static const double OCEAN_AREA = 3.625e14;      /* [m^2] */
static const double FRESH_WATER_DENSITY = 1000; /* [kg m^-3] */

enum {
  VOLUME,
  VOLUME_ABOVE,
  MASS,
  MASS_ABOVE,
  SEA_LEVEL,
  GROUNDED_AREA,
  FLOATING_AREA,
  ENCLOSED_AREA = ICE_BUDGET_ERROR + 1
};

#define FLUX(term, name, ...)                                                                      \
  [ICE_FIRST_FLUX + ICE_BUDGET_##term] = {name, "Gt yr-1", .long_name = __VA_ARGS__}

const ice_diagnostic ice_diagnostics[ICE_DIAGNOSTICS] = {
    [VOLUME] = {"ice_volume", "m3", .long_name = "volume of ice"},
    [VOLUME_ABOVE] = {"volume_above_flotation", "m3", .long_name = "volume above flotation"},
    [MASS] = {"ice_mass", "kg", .long_name = "mass of ice", "land_ice_mass", "lim"},
    [MASS_ABOVE] = {"mass_above_flotation", "kg", .long_name = "mass above flotation",
                    "land_ice_mass_not_displacing_sea_water", "limnsw"},
    [SEA_LEVEL] = {"sea_level_equivalent", "m",
                   .long_name = "rise of the sea if the mass above flotation melted"},
    [GROUNDED_AREA] = {"grounded_area", "m2", .long_name = "area of grounded ice",
                       "grounded_ice_sheet_area", "iareagr"},
    [FLOATING_AREA] = {"floating_area", "m2", .long_name = "area of floating ice",
                       "floating_ice_shelf_area", "iareafl"},
    [ICE_BUDGET_ERROR] = {"budget_error", "m3",
                          .long_name = "change in volume since the start that no flux explains"},
    [ENCLOSED_AREA] = {"enclosed_area", "m2",
                       .long_name = "area of floating ice that the ocean does not reach, or melt"},
    FLUX(SURFACE, "surface_mass_balance_flux", "mass gained at the surface",
         "tendency_of_land_ice_mass_due_to_surface_mass_balance", "tendacabf"),
    FLUX(BASAL_MELT, "basal_melt_flux", "mass gained under floating ice",
         "tendency_of_land_ice_mass_due_to_basal_mass_balance", "tendlibmassbffl"),
    FLUX(GROUNDED_MELT, "grounded_melt_flux", "mass gained under grounded ice"),
    FLUX(FRONT, "front_flux", "mass gained across the front",
         "tendency_of_land_ice_mass_due_to_calving", "tendlicalvf"),
    FLUX(FRONTAL_MELT, "frontal_melt_flux", "mass gained by melt at the front"),
    FLUX(BOUNDARY, "boundary_flux",
         "mass gained across other boundaries, and by keeping thickness fixed"),
    FLUX(MIN_THICKNESS, "min_thickness_flux", "mass gained by keeping the minimum thickness"),
    FLUX(ICEBERGS, "loose_ice_flux", "mass gained by removing loose ice"),
    FLUX(GROUNDING_LINE, "grounding_line_flux", "mass that goes afloat across the grounding line",
         .ismip6_name = "tendligroundf"),
};

static double mean_flux(const ice_model *model, int term) {
  const ice_deck *deck = &model->problem->deck;
  const ice_mass_budget *now = ice_model_flux_end(model), *before = &model->at_output[0];
  const double years = (now->elapsed - before->elapsed) / deck->year;
  const double volume = now->volume[term] - before->volume[term];
  return years > 0 ? deck->physics.ice_density / ICE_GIGATONNE * volume / years : NAN;
}

double ice_diagnose(ice_model *model, int index, ice_error *err) {
  ice_state *state = &model->state;
  const double density = model->problem->deck.physics.ice_density;
  switch (index) {
  case VOLUME: return ice_state_total(state, ICE_VOLUME, err);
  case VOLUME_ABOVE: return ice_state_total(state, ICE_VOLUME_ABOVE_FLOTATION, err);
  case MASS: return density * ice_diagnose(model, VOLUME, err);
  case MASS_ABOVE: return density * ice_diagnose(model, VOLUME_ABOVE, err);
  case SEA_LEVEL: return ice_diagnose(model, MASS_ABOVE, err) / (FRESH_WATER_DENSITY * OCEAN_AREA);
  case GROUNDED_AREA: return ice_state_total(state, ICE_GROUNDED_AREA, err);
  case FLOATING_AREA: return ice_state_total(state, ICE_FLOATING_AREA, err);
  case ENCLOSED_AREA: return ice_state_total(state, ICE_ENCLOSED_AREA, err);
  case ICE_BUDGET_ERROR:
    return ice_diagnose(model, VOLUME, err) - ice_model_budgeted_volume(model, &model->now);
  default: return mean_flux(model, index - ICE_FIRST_FLUX);
  }
}
