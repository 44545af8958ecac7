#include "io/issm/transient.h"

#include "base/log.h"
#include "base/text.h"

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

/* ---- Moving fronts ---- */

enum { LEVERMANN = 3, CREVASSE_DEPTH = 6, CALVING_MIP = 12 };

typedef struct {
  int number; /* calving.law */
  const char *name;
  bool melts_afloat;          /* whether ISSM applies frontal melt to floating ice too */
  ice_issm_import imports[3]; /* those that it does not use have no record */
} calving_law;

/* All records are in SI units. */
static const calving_law calving_laws[] = {
    {1, "rate", false,
     .imports = {{"calving.calvingrate", ICE_FIELD_CALVING_RATE, ICE_ISSM_AS_STORED}}},
    {2, "von_mises", false,
     .imports = {{"calving.stress_threshold_groundedice", ICE_FIELD_MAX_STRESS, ICE_ISSM_AS_STORED},
                 {"calving.stress_threshold_floatingice", ICE_FIELD_MAX_STRESS_AFLOAT,
                  ICE_ISSM_AS_STORED},
                 {"calving.min_thickness", ICE_FIELD_CALVING_THICKNESS, ICE_ISSM_AS_STORED}}},
    {LEVERMANN, "eigen", false,
     .imports = {{"calving.coeff", ICE_FIELD_EIGEN_FACTOR, ICE_ISSM_AS_STORED}}},
    {4, "rate", true,
     .imports = {{"calving.min_thickness", ICE_FIELD_CALVING_THICKNESS, ICE_ISSM_AS_STORED}}},
    {5, "rate", true,
     .imports = {{"calving.flotation_fraction", ICE_FIELD_FLOTATION_FRACTION, ICE_ISSM_AS_STORED}}},
    {CREVASSE_DEPTH, "crevasse_depth", true,
     .imports = {{"calving.water_height", ICE_FIELD_CREVASSE_WATER, ICE_ISSM_AS_STORED},
                 {"calving.crevasse_threshold", ICE_FIELD_CREVASSE_FRACTION, ICE_ISSM_AS_STORED}}},
    {CALVING_MIP, "rate", false,
     .imports = {{"calving.min_thickness", ICE_FIELD_CALVING_THICKNESS, ICE_ISSM_AS_STORED}}},
};

static bool front_moves(const ice_issm_file *file) {
  return ice_issm_number_or(file, "transient.ismovingfront", 0, &(ice_error){0}) != 0;
}

/* One that we lack has the number 0, and no name. */
static const calving_law *calving_law_of(const ice_issm_file *file) {
  static const calving_law unknown = {.melts_afloat = false};
  const double number = ice_issm_number(file, "calving.law", &(ice_error){0});
  for (int i = 0; i < ICE_COUNT(calving_laws); i++)
    if (calving_laws[i].number == number) return &calving_laws[i];
  return &unknown;
}

/* For a check of what a record means. One that is unsound comes back absent, and is refused when it
 * is read. */
static ice_issm_field peek(const ice_issm_file *file, const char *record) {
  ice_error fault = {0};
  const ice_issm_field field = ice_issm_field_named(file, record, true, &fault);
  return fault.status ? (ice_issm_field){0} : field;
}

static int64_t n_rows(const ice_issm_field *field) { return field->matrix.rows - field->is_series; }

/* At the model's start, or NaN if the field does not tell. */
static double at_vertex(const ice_issm_field *field, int64_t vertex) {
  return field->location == ICE_UNIFORM || field->location == ICE_AT_NODES
             ? ice_issm_value(field, vertex)
             : NAN;
}

static bool row_is_ever_positive(const ice_issm_field *field, int64_t row) {
  for (int64_t column = 0; column < field->matrix.columns; column++)
    if (ice_issm_entry(&field->matrix, row, column) > 0) return true;
  return false;
}

static bool is_ever_positive(const ice_issm_field *field) {
  for (int64_t row = 0; row < n_rows(field); row++)
    if (row_is_ever_positive(field, row)) return true;
  return false;
}

typedef struct {
  int64_t n_vertices;
  ice_issm_field bed, sea_level;
} topography;

static topography topography_of(const ice_issm_file *file) {
  const char *sea =
      ice_issm_has(file, "initialization.sealevel") ? "initialization.sealevel" : "slr.sealevel";
  return (topography){peek(file, "mesh.x").matrix.rows, peek(file, "geometry.bed"),
                      peek(file, sea)};
}

static bool is_land(const topography *ground, int64_t vertex) {
  const double sea_level = at_vertex(&ground->sea_level, vertex);
  return at_vertex(&ground->bed, vertex) >= (isnan(sea_level) ? 0 : sea_level);
}

/* ISSM drives back a margin on land too, whereas only marine ice has a front here. */
static void require_marine(const ice_issm_file *file, const char *record, const char *key,
                           ice_error *err) {
  const ice_issm_field rate = peek(file, record), ice = peek(file, "mask.ice_levelset");
  const topography ground = topography_of(file);
  if (!is_ever_positive(&rate)) return;
  for (int64_t v = 0; v < ground.n_vertices && !err->status; v++)
    if (is_land(&ground, v) && at_vertex(&ice, v) >= 0 &&
        (rate.location != ICE_AT_NODES || row_is_ever_positive(&rate, v)))
      ice_issm_refuse(file, record, "positive on ice-free land", "a front that retreats on land",
                      "0 where the bed is above the sea", key, err);
}

/* Each of these refuses what the deck's `key` would have to say in the model's place. */

static void check_calving_law(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "calving.law";
  if (!ice_issm_has(file, record))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.transient.ismovingfront is set, but md.%s is missing; marshall the model "
             "again, or give %s in the deck",
             file->path, record, key);
  else if (!calving_law_of(file)->name)
    ice_issm_refuse(file, record, ice_exact(ice_issm_number(file, record, err)).text,
                    "that calving law", "1, 2, 3, 4, 5, 6 or 12", key, err);
  else if (calving_law_of(file)->number == CREVASSE_DEPTH)
    ice_issm_require(
        file,
        (ice_issm_switch){"calving.crevasse_opening_stress", 1,
                          "opening crevasses by another stress than the greatest principal one",
                          key},
        err);
}

/* CalvingMIP's rates follow the speed, which only an expression in a deck can. */
static void check_calving_rate(const ice_issm_file *file, const char *key, ice_error *err) {
  static const char *const rates[] = {
      "normal_speed", "speed + 300 * sin(2 * pi * t / 1000)", "normal_speed",
      "ocean_levelset < 0 && t <= 500 ? speed + 750 * sin(2 * pi * t / 1000) : 0"};
  const calving_law *law = calving_law_of(file);
  if (law->imports[0].id == ICE_FIELD_CALVING_RATE)
    require_marine(file, law->imports[0].record, key, err);
  if (law->number != CALVING_MIP) return;
  const char *record = "calving.experiment";
  const double experiment = ice_issm_number(file, record, err);
  for (int i = 0; i < ICE_COUNT(rates); i++)
    if (experiment == i + 1)
      ice_fail(
          err, ICE_BAD_INPUT,
          "%s: md.%s is %d, whose calving rate only a deck can express; give %s there as \"%s\"",
          file->path, record, i + 1, key, rates[i]);
  if (!err->status)
    ice_issm_refuse(file, record, ice_exact(experiment).text, "that experiment", "1, 2, 3 or 4",
                    key, err);
}

static void check_crevasse_water(const ice_issm_file *file, const char *key, ice_error *err) {
  const ice_issm_field water = peek(file, "calving.water_height");
  if (calving_law_of(file)->number == CREVASSE_DEPTH && is_ever_positive(&water))
    ice_issm_require(file,
                     (ice_issm_switch){"materials.rho_freshwater", 1000,
                                       "another density of the water in crevasses", key},
                     err);
}

static void check_frontal_melt(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *model = "frontalforcings.parameterization", *record = "frontalforcings.meltingrate";
  ice_issm_require(file, (ice_issm_switch){model, 1, "that model of frontal melt", key}, err);
  const ice_issm_field melt = peek(file, record);
  if (!calving_law_of(file)->melts_afloat && is_ever_positive(&melt))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s is not 0, and with this md.calving.law ISSM applies it to grounded ice "
             "only; set it to 0, "
             "or give %s in the deck, as \"ocean_levelset < 0 ? 0 : RATE\", or as {file: "
             "MODEL.bin} to melt floating fronts too",
             file->path, record, key);
  require_marine(file, record, key, err);
}

/* A mask can only keep ice out of the sea. Land never calves, so ice may be held there. It may also
 * be where the thickness is fixed, which is how ISSM is given an inflow. */
static void check_prescribed_levelset(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "levelset.spclevelset";
  const ice_issm_field level = peek(file, record), fixed = peek(file, "masstransport.spcthickness");
  const topography ground = topography_of(file);
  if (level.location == ICE_AT_FACES)
    ice_issm_refuse(file, record, "given for triangles", "that", "a value for each vertex", key,
                    err);
  for (int64_t v = 0; v < ground.n_vertices && !err->status; v++)
    for (int64_t column = 0; column < level.matrix.columns; column++) {
      const int64_t row = level.location == ICE_UNIFORM ? 0 : v;
      const double value = ice_issm_entry(&level.matrix, row, column);
      const char *unsupported = NULL;
      if (!isnan(value) != !isnan(ice_issm_entry(&level.matrix, row, 0)))
        unsupported = "a level set that is prescribed only part of the time";
      else if (value >= 0 && is_land(&ground, v))
        unsupported = "keeping ice off land";
      else if (value < 0 && !is_land(&ground, v) && !(at_vertex(&fixed, v) > 0))
        unsupported = "forcing marine ice to stay or to advance";
      if (unsupported)
        ice_fail(err, ICE_BAD_INPUT,
                 "%s: md.%s, row %" PRId64 " (from 1): icestream does not support %s; "
                 "set it to NaN there, or give %s in the deck, as {file: MODEL.bin} to only "
                 "remove marine ice where it is not negative",
                 file->path, record, row + 1, unsupported, key);
    }
}

/* It caps the speed of the front, whereas calving.max_rate caps its retreat through the ice. */
static void check_migration_limit(const ice_issm_file *file, const char *key, ice_error *err) {
  const char *record = "levelset.migration_max";
  const double never_reached = 1e6; /* [m/yr]; ISSM's default is 1e12 */
  const double limit =
      ice_issm_number_or(file, record, INFINITY, err) * ice_issm_number(file, "constants.yts", err);
  char shown[32];
  snprintf(shown, sizeof shown, "%g m/yr", limit);
  if (!(limit >= never_reached))
    ice_issm_refuse(file, record, shown, "a limit on the speed of the front", "1e12", key, err);
}

static void check_icebergs(const ice_issm_file *file, const char *key, ice_error *err) {
  ice_issm_require(file, (ice_issm_switch){"levelset.kill_icebergs", 1, "drifting icebergs", key},
                   err);
}

static const struct {
  const char *key;
  void (*check)(const ice_issm_file *file, const char *key, ice_error *err);
} front_checks[] = {{"calving.law", check_calving_law},
                    {"calving.rate", check_calving_rate},
                    {"calving.water_depth", check_crevasse_water},
                    {"forcing.frontal_melt", check_frontal_melt},
                    {"calving.mask", check_prescribed_levelset},
                    {"calving.max_rate", check_migration_limit},
                    {"loose_ice", check_icebergs}};

/* ---- The whole run ---- */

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
  if (!front_moves(file)) return;
  ice_text_append(deck, "front:\n  moves: on\n");
  const char *law = calving_law_of(file)->name;
  if (law) ice_text_append(deck, "calving:\n  law: %s\n", law);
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
  for (int i = 0; i < ICE_COUNT(front_checks) && front_moves(file); i++)
    if (!request->overrides(request->deck, front_checks[i].key))
      front_checks[i].check(file, front_checks[i].key, err);
  return err->status;
}

void ice_issm_warn_of_transient(const ice_issm_file *file, const ice_forcing_request *request,
                                const ice_log *log) {
  if (front_moves(file) && calving_law_of(file)->number == LEVERMANN &&
      !request->overrides(request->deck, "calving.law"))
    ice_warn(
        log,
        "%s: md.calving.law is 3, for which ISSM takes the strain rates along and across the flow; "
        "icestream takes the principal ones, and so calves less where the front is sheared",
        file->path);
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
  for (int i = 0; i < ICE_COUNT(front_checks) && front_moves(file); i++) {
    ice_error fault = {0};
    front_checks[i].check(file, front_checks[i].key, &fault);
    if (fault.status) ice_text_list(list, front_checks[i].key);
  }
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
  const bool moves = front_moves(file);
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
      {true, {"masstransport.spcthickness", ICE_FIELD_FIXED_THICKNESS, ICE_ISSM_AS_STORED}},
      {moves && is_prescribed(file, "frontalforcings.parameterization"),
       {"frontalforcings.meltingrate", ICE_FIELD_FRONTAL_MELT, ICE_ISSM_AS_STORED}},
      {moves, {"levelset.spclevelset", ICE_FIELD_CALVING_MASK, ICE_ISSM_AS_MASK}}};
  ice_issm_forcing forcing = {0};
  for (int i = 0; i < ICE_COUNT(records); i++)
    if (records[i].is_used) forcing.imports[forcing.count++] = records[i].import;
  const calving_law *law = calving_law_of(file);
  for (int i = 0; moves && i < ICE_COUNT(law->imports) && law->imports[i].record; i++)
    forcing.imports[forcing.count++] = law->imports[i];
  return forcing;
}
