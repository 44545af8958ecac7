#include "io/issm/fronts.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>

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
                    "that calving law", "1, 2, 4, 5, 6 or 12", key, err);
  else if (calving_law_of(file)->number == LEVERMANN)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s is 3, for which ISSM takes the strain rates along and across the flow; to "
             "use the principal ones, which calve less at a sheared front, set %s to eigen",
             file->path, record, key);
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

ice_status ice_issm_check_front(const ice_issm_file *file, const ice_forcing_request *request,
                                ice_error *err) {
  for (int i = 0; i < ICE_COUNT(front_checks) && front_moves(file); i++)
    if (!request->overrides(request->deck, front_checks[i].key))
      front_checks[i].check(file, front_checks[i].key, err);
  return err->status;
}

void ice_issm_list_unsupported_front(char **list, const ice_issm_file *file) {
  for (int i = 0; i < ICE_COUNT(front_checks) && front_moves(file); i++) {
    ice_error fault = {0};
    front_checks[i].check(file, front_checks[i].key, &fault);
    if (fault.status) ice_text_list(list, front_checks[i].key);
  }
}

int ice_issm_front_imports(const ice_issm_file *file, ice_issm_import *imports) {
  if (!front_moves(file)) return 0;
  int count = 0;
  if (ice_issm_number_or(file, "frontalforcings.parameterization", 1, &(ice_error){0}) == 1)
    imports[count++] = (ice_issm_import){"frontalforcings.meltingrate", ICE_FIELD_FRONTAL_MELT,
                                         ICE_ISSM_AS_STORED};
  imports[count++] =
      (ice_issm_import){"levelset.spclevelset", ICE_FIELD_CALVING_MASK, ICE_ISSM_AS_MASK};
  const calving_law *law = calving_law_of(file);
  for (int i = 0; i < ICE_COUNT(law->imports) && law->imports[i].record; i++)
    imports[count++] = law->imports[i];
  return count;
}

void ice_issm_append_front(char **deck, const ice_issm_file *file) {
  if (!front_moves(file)) return;
  const calving_law *law = calving_law_of(file);
  ice_text_append(deck, "front:\n  moves: on\n  melts: %s\n",
                  law->melts_afloat ? "all" : "grounded");
  if (law->name) ice_text_append(deck, "calving:\n  law: %s\n", law->name);
}
