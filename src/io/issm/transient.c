#include "io/issm/transient.h"

#include "base/text.h"
#include "io/issm/fronts.h"

#include <math.h>
#include <stdio.h>

static const ice_issm_switch settings[] = {
    {"transient.isstressbalance", 1, "a run in time with a fixed velocity", NULL},
    {"transient.ismasstransport", 1, "a run in time with a fixed thickness", NULL},
    {"transient.isdamageevolution", 0, "damage", NULL},
    {"transient.ishydrology", 0, "a hydrology model", "friction.effective_pressure"},
    {"transient.isdebris", 0, "debris", NULL},
    {"transient.isslc", 0, "a sea-level model", NULL},
    {"transient.isslr", 0, "a sea-level model", NULL},
    {"transient.isesa", 0, "a model of the solid earth", NULL},
    {"transient.isgia", 0, "a model of the solid earth", NULL},
    {"transient.isoceancoupling", 0, "an ocean model", "forcing.basal_melt"},
    {"transient.isoceantransport", 0, "ocean transport", NULL},
    {"transient.ismmemasstransport", 0, "thickness from an ensemble", NULL},
    {"transient.issampling", 0, "random sampling", NULL},
    {"transient.amr_frequency", 0, "adaptive meshes", NULL},
    {"settings.sb_coupling_frequency", 1, "steps without a velocity solve", NULL},
    {"smb.model", 1, "that model of the mass balance", "forcing.surface_mass_balance"},
    {"basalforcings.model", 1, "that model of melt", "forcing.basal_melt"},
    {"groundingline.nomelt_under_lakes", 0, "telling lakes from the sea", "forcing.basal_melt"},
};

/* Each of these gives the value of one key, as a deck would write it. */

static ice_issm_word word(const char *text) {
  ice_issm_word copy;
  snprintf(copy.text, sizeof copy.text, "%s", text);
  return copy;
}

static ice_issm_word melt_scheme(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "groundingline.melt_interpolation";
  const ice_issm_word chosen = ice_issm_text(file, record, err);
  if (ice_issm_is(chosen, "NoMeltOnPartiallyFloating")) return word("none");
  if (ice_issm_is(chosen, "FullMeltOnPartiallyFloating")) return word("full");
  if (ice_issm_is(chosen, "SubelementMelt1")) return word("subelement_1");
  if (ice_issm_is(chosen, "SubelementMelt2")) return word("subelement_2");
  ice_issm_refuse(
      file, record, chosen.text, "that scheme",
      "NoMeltOnPartiallyFloating, FullMeltOnPartiallyFloating, SubelementMelt1 or SubelementMelt2",
      key, err);
  return chosen;
}

static ice_issm_word migration(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "groundingline.migration";
  const ice_issm_word chosen = ice_issm_text(file, record, err);
  if (ice_issm_number(file, "transient.isgroundingline", err) == 0 || ice_issm_is(chosen, "None"))
    return word("off");
  if (!ice_issm_is(chosen, "SubelementMigration") && !ice_issm_is(chosen, "AggressiveMigration"))
    ice_issm_refuse(file, record, chosen.text, "that way of moving the grounding line",
                    "SubelementMigration, AggressiveMigration or None", key, err);
  return word("on");
}

static ice_issm_word min_thickness(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "masstransport.min_thickness";
  const double least = ice_issm_number(file, record, err);
  if (!isfinite(least) || least < 0)
    ice_issm_refuse(file, record, ice_exact(least).text, "that thickness", "0 or more", key, err);
  return word(ice_exact(least).text);
}

static const struct {
  const char *key, *line;
  ice_issm_word (*read)(const ice_issm_file *file, const char *key, ice_error *err);
} translations[] = {{"grounding_line.melt", "  melt: ", melt_scheme},
                    {"grounding_line.moves", "  moves: ", migration},
                    {"time.min_thickness", "time:\n  min_thickness: ", min_thickness}};

void ice_issm_append_transient(char **deck, const ice_issm_file *file) {
  for (int i = 0; i < ICE_COUNT(translations); i++) {
    ice_error unsupported = {0};
    const ice_issm_word value = translations[i].read(file, translations[i].key, &unsupported);
    if (!unsupported.status) ice_text_append(deck, "%s%s\n", translations[i].line, value.text);
  }
  ice_issm_append_front(deck, file);
}

double ice_issm_start(const ice_issm_file *file) {
  const double start = ice_issm_number(file, "timestepping.start_time", &(ice_error){0});
  return isfinite(start) ? start : 0;
}

static void check_mass_transport(const ice_issm_file *file, ice_error *err) {
  const char *adjustment = "masstransport.hydrostatic_adjustment",
             *pairing = "masstransport.vertex_pairing";
  const ice_issm_word chosen =
      ice_issm_has(file, adjustment) ? ice_issm_text(file, adjustment, err) : word("Absolute");
  if (!ice_issm_is(chosen, "Absolute"))
    ice_issm_refuse(file, adjustment, chosen.text, "ice shelves out of balance", "Absolute", NULL,
                    err);
  const ice_issm_matrix pairs = ice_issm_matrix_named(file, pairing, err);
  if (pairs.rows && !isnan(ice_issm_entry(&pairs, 0, 0)))
    ice_issm_refuse(file, pairing, "set", "tied vertices", "NaN", NULL, err);
}

ice_status ice_issm_check_transient(const ice_issm_file *file, const ice_forcing_request *request,
                                    ice_error *err) {
  for (int i = 0; i < ICE_COUNT(settings); i++)
    if (!settings[i].key || !request->overrides(request->deck, settings[i].key))
      ice_issm_require(file, settings[i], err);
  for (int i = 0; i < ICE_COUNT(translations); i++)
    if (!request->overrides(request->deck, translations[i].key))
      translations[i].read(file, translations[i].key, err);
  check_mass_transport(file, err);
  return ice_issm_check_front(file, request, err);
}

void ice_issm_list_unsupported(char **list, const ice_issm_file *file) {
  for (int i = 0; i < ICE_COUNT(settings); i++) {
    ice_error unsupported = {0};
    ice_issm_require(file, settings[i], &unsupported);
    if (!unsupported.status) continue;
    ice_text_list(list, settings[i].key ? settings[i].key : "md.");
    if (!settings[i].key) ice_text_append(list, "%s", settings[i].record);
  }
  for (int i = 0; i < ICE_COUNT(translations); i++) {
    ice_error unsupported = {0};
    translations[i].read(file, translations[i].key, &unsupported);
    if (unsupported.status) ice_text_list(list, translations[i].key);
  }
  ice_error unsupported = {0};
  check_mass_transport(file, &unsupported);
  if (unsupported.status) ice_text_list(list, "md.masstransport");
  ice_issm_list_unsupported_front(list, file);
}

ice_status ice_issm_check_series(const ice_issm_file *file, ice_error *err) {
  ice_issm_require(
      file, (ice_issm_switch){"timestepping.average_forcing", 0, "means over a step", NULL}, err);
  ice_issm_require(
      file, (ice_issm_switch){"timestepping.cycle_forcing", 0, "series that repeat", NULL}, err);
  return err->status;
}

static bool is_prescribed(const ice_issm_file *file, const char *model) {
  return ice_issm_number_or(file, model, 1, &(ice_error){0}) == 1;
}

ice_issm_forcing ice_issm_forcing_of(const ice_issm_file *file) {
  const struct {
    bool is_used;
    ice_issm_import import;
  } records[] = {
      {is_prescribed(file, "smb.model"),
       {"smb.mass_balance", ICE_FIELD_SURFACE_MASS_BALANCE, ICE_ISSM_AS_STORED}},
      {is_prescribed(file, "basalforcings.model"),
       {"basalforcings.floatingice_melting_rate", ICE_FIELD_BASAL_MELT, ICE_ISSM_AS_STORED}},
      {true,
       {"basalforcings.groundedice_melting_rate", ICE_FIELD_GROUNDED_MELT, ICE_ISSM_AS_STORED}},
      {true, {"masstransport.spcthickness", ICE_FIELD_FIXED_THICKNESS, ICE_ISSM_AS_STORED}}};
  ice_issm_forcing forcing = {0};
  for (int i = 0; i < ICE_COUNT(records); i++)
    if (records[i].is_used) forcing.imports[forcing.count++] = records[i].import;
  forcing.count += ice_issm_front_imports(file, forcing.imports + forcing.count);
  return forcing;
}
