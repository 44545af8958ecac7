#include "io/issm/settings.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/issm/transient.h"

#include <math.h>

/* ISSM's m is near 3 in some laws and near 1/3 in others, and only some square their C. */
static const ice_issm_law laws[] = {
    {1, "budd", "sqrt", ICE_ISSM_COUPLED_PRESSURE,
     .imports = {{"friction.coefficient", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.p", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_AS_STORED},
                 {"friction.q", ICE_FIELD_PRESSURE_EXPONENT, ICE_ISSM_OVER_P}}},
    {2, "weertman", "sqrt", ICE_ISSM_NO_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_AS_STORED}}},
    {7, "budd_coulomb", "sqrt", ICE_ISSM_COUPLED_PRESSURE,
     .imports = {{"friction.coefficient", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.p", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_AS_STORED},
                 {"friction.q", ICE_FIELD_PRESSURE_EXPONENT, ICE_ISSM_OVER_P},
                 {"friction.coefficientcoulomb", ICE_FIELD_COULOMB, ICE_ISSM_SQUARED}}},
    {11, "schoof", "sqrt", ICE_ISSM_COUPLED_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_INVERTED},
                 {"friction.Cmax", ICE_FIELD_COULOMB, ICE_ISSM_AS_STORED}}},
    {12, "tsai", "linear", ICE_ISSM_OCEAN_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_AS_STORED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_INVERTED},
                 {"friction.f", ICE_FIELD_COULOMB, ICE_ISSM_AS_STORED}}},
    {13, "schoof", "sqrt", ICE_ISSM_COUPLED_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_INVERTED}}},
    {14, "regularized_coulomb", "sqrt", ICE_ISSM_NO_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_FRICTION_COEFFICIENT, ICE_ISSM_SQUARED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_AS_STORED}}},
    {15, "regularized_coulomb_pressure", "linear", ICE_ISSM_OCEAN_PRESSURE,
     .imports = {{"friction.C", ICE_FIELD_COULOMB, ICE_ISSM_AS_STORED},
                 {"friction.m", ICE_FIELD_FRICTION_EXPONENT, ICE_ISSM_AS_STORED},
                 {"friction.K", ICE_FIELD_THRESHOLD_FACTOR, ICE_ISSM_AS_STORED}}},
};

static const ice_issm_switch switches[] = {
    {"flowequation.isSIA", 0, "another flow model than SSA", NULL},
    {"flowequation.isL1L2", 0, "another flow model than SSA", NULL},
    {"flowequation.isMOLHO", 0, "another flow model than SSA", NULL},
    {"flowequation.isHO", 0, "another flow model than SSA", NULL},
    {"flowequation.isFS", 0, "another flow model than SSA", NULL},
    {"flowequation.isSSA", 1, "another flow model than SSA", NULL},
    {"materials.type", 3, "another material than plain Glen ice (matice)", NULL},
    {"rifts.numrifts", 0, "rifts", NULL},
    {"stressbalance.ishydrologylayer", 0, "a water layer in the driving stress", NULL},
    {"stressbalance.isemulator", 0, "an emulator in place of the solve", NULL},
    {"stochasticforcing.isstochasticforcing", 0, "stochastic forcing", NULL},
    {"qmu.isdakota", 0, "uncertainty quantification", NULL},
    {"autodiff.isautodiff", 0, "automatic differentiation", NULL},
};

static const struct {
  const char *record, *safe, *otherwise;
} words[] = {
    {"mesh.domain_type", "Domain2Dhorizontal", "a mesh that is not a horizontal plane"},
    {"mesh.elementtype", "Tria", "elements other than triangles"},
    {"flowequation.fe_SSA", "P1", "elements that are not linear"},
};

/* NULL after refusing it. */
static const ice_issm_law *law_of(const ice_issm_file *file, ice_error *err) {
  const double number = ice_issm_number(file, "friction.law", err);
  for (int i = 0; i < ICE_COUNT(laws); i++)
    if (laws[i].number == number) return &laws[i];
  ice_issm_refuse(file, "friction.law", ice_exact(number).text, "that friction law",
                  "1, 2, 7, 11, 12, 13, 14 or 15", NULL, err);
  return NULL;
}

static int coupling_of(const ice_issm_file *file, const ice_issm_law *law, ice_error *err) {
  if (law->pressure != ICE_ISSM_COUPLED_PRESSURE) return 2;
  const double coupling = ice_issm_number_or(file, "friction.coupling", 0, err);
  if (coupling >= 0 && coupling <= 4) return (int)coupling;
  ice_issm_refuse(file, "friction.coupling", ice_exact(coupling).text, "that effective pressure",
                  "0, 1, 2, 3 or 4", NULL, err);
  return 2;
}

bool ice_issm_prescribes_pressure(const ice_issm_file *file, const ice_issm_law *law,
                                  ice_error *err) {
  return coupling_of(file, law, err) >= 3;
}

/* The first of this rank's rows to hold a value that is neither NaN nor `safe`, or -1. */
static int64_t find_unsafe_row(const ice_issm_matrix *matrix, const ice_comm *comm, double safe) {
  const ice_slab rows = ice_slab_of(matrix->rows, comm->rank, comm->size);
  for (int64_t row = rows.first; row < rows.first + rows.count; row++)
    for (int64_t column = 0; column < matrix->columns; column++) {
      const double value = ice_issm_entry(matrix, row, column);
      if (!isnan(value) && value != safe) return row;
    }
  return -1;
}

static void require_everywhere(const ice_issm_file *file, const ice_comm *comm, const char *record,
                               double safe, const char *otherwise, ice_error *err) {
  const ice_issm_matrix matrix = ice_issm_matrix_named(file, record, err);
  const int64_t row = find_unsafe_row(&matrix, comm, safe);
  if (row >= 0)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s, row %" PRId64
             " (from 1): icestream does not support %s; set it to %s everywhere",
             file->path, record, row + 1, otherwise, isnan(safe) ? "NaN" : ice_exact(safe).text);
}

/* Until August 2020, Weertman's stress was C^(-1/m) U^(1/m). Files do not say when they were
 * written, but for a mask that has been renamed since. Schoof's law is of that time too, and its
 * convention then is not known. */
static void check_old_convention(const ice_issm_file *file, const ice_issm_law *law,
                                 ice_error *err) {
  if ((law->number == 2 || law->number == 11) && !ice_issm_has(file, "mask.ocean_levelset") &&
      ice_issm_has(file, "mask.groundedice_levelset"))
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.friction.law is %d, and md.mask.groundedice_levelset shows that an old ISSM "
             "wrote this file, for which md.friction.C may mean something else%s; convert C to "
             "today's convention, and marshall the model with a current ISSM",
             file->path, law->number,
             law->number == 2 ? " (until August 2020, the stress was C^(-1/m) U^(1/m))" : "");
}

const ice_issm_law *ice_issm_check_settings(const ice_issm_file *file, const ice_comm *comm,
                                            ice_error *err) {
  for (int i = 0; i < ICE_COUNT(words); i++) {
    const ice_issm_word word = ice_issm_text(file, words[i].record, err);
    if (!ice_issm_is(word, words[i].safe))
      ice_issm_refuse(file, words[i].record, word.text, words[i].otherwise, words[i].safe, NULL,
                      err);
  }
  for (int i = 0; i < ICE_COUNT(switches); i++) ice_issm_require(file, switches[i], err);
  if (ice_issm_number_or(file, "hydrology.model", 0, err) == 7)
    ice_issm_refuse(file, "hydrology.model", "7", "water pressure from that model", "another one",
                    NULL, err);

  const ice_issm_law *law = law_of(file, err);
  if (law) check_old_convention(file, law, err);
  if (law && (law->number == 1 || law->number == 2 || law->number == 11))
    ice_issm_require(
        file,
        (ice_issm_switch){"friction.linearize", 0, "drag taken at vertices or centroids", NULL},
        err);

  require_everywhere(file, comm, "flowequation.vertex_equation", 2, "mixed flow models", err);
  require_everywhere(file, comm, "flowequation.element_equation", 2, "mixed flow models", err);
  require_everywhere(file, comm, "stressbalance.referential", NAN, "local axes", err);
  require_everywhere(file, comm, "stressbalance.vertex_pairing", NAN, "tied vertices", err);
  return law;
}

void ice_issm_warn(const ice_issm_file *file, const ice_comm *comm) {
  static const char *const forces[] = {"stressbalance.loadingforcex", "stressbalance.loadingforcey",
                                       "stressbalance.loadingforcez"};
  ice_error ignored = {0}; /* a record that we do not use cannot be at fault */
  for (int i = 0; i < ICE_COUNT(forces); i++) {
    const ice_issm_matrix force = ice_issm_matrix_named(file, forces[i], &ignored);
    if (!ice_comm_any(comm, find_unsafe_row(&force, comm, 0) >= 0)) continue;
    ice_warn(comm->log, "%s: md.%s is not zero; it is ignored, as it is in ISSM's own SSA",
             file->path, forces[i]);
    return;
  }
}

static const char *grounding_scheme(const ice_issm_file *file, ice_error *err) {
  const char *record = "groundingline.migration";
  ice_issm_word chosen = ice_issm_text(file, record, err);
  if (ice_issm_is(chosen, "Contact")) return "touching_corners";
  if (ice_issm_is(chosen, "None") || ice_issm_is(chosen, "AggressiveMigration") ||
      ice_issm_is(chosen, "SoftMigration") || ice_issm_is(chosen, "GroundingOnly"))
    return "grounded_corners";
  if (!ice_issm_is(chosen, "SubelementMigration"))
    ice_issm_refuse(file, record, chosen.text, "that scheme",
                    "SubelementMigration, Contact or None", NULL, err);

  record = "groundingline.friction_interpolation";
  chosen = ice_issm_text(file, record, err);
  if (ice_issm_is(chosen, "SubelementFriction1")) return "subelement_1";
  if (ice_issm_is(chosen, "SubelementFriction2")) return "subelement_2";
  if (ice_issm_is(chosen, "NoFrictionOnPartiallyFloating")) return "whole_elements";
  ice_issm_refuse(file, record, chosen.text, "that scheme",
                  "SubelementFriction1, SubelementFriction2 or NoFrictionOnPartiallyFloating", NULL,
                  err);
  return "";
}

static void append_constant(char **deck, const char *key, const ice_issm_file *file,
                            const char *record, ice_error *err) {
  const double value = ice_issm_number(file, record, err);
  if (!isfinite(value) || value <= 0)
    ice_fail(err, ICE_BAD_INPUT, "%s: md.%s is %g; set it to a positive number", file->path, record,
             value);
  ice_text_append(deck, "  %s: %s\n", key, ice_exact(value).text);
}

static void append_friction(char **deck, const ice_issm_file *file, const ice_issm_law *law,
                            ice_error *err) {
  static const char *const water_pressures[] = {"signed_ocean", "none", "ocean"};
  ice_text_append(deck, "friction:\n  law: %s\n  interpolate: %s\n", law->name, law->interpolate);
  if (law->pressure == ICE_ISSM_NO_PRESSURE) return;
  const int coupling = coupling_of(file, law, err);
  if (coupling < ICE_COUNT(water_pressures))
    ice_text_append(deck, "  water_pressure: %s\n", water_pressures[coupling]);
  const double limit = ice_issm_number_or(file, "friction.effective_pressure_limit", 0, err);
  if (!isfinite(limit) || limit < 0)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.friction.effective_pressure_limit is %g; set it to 0 or more", file->path,
             limit);
  ice_text_append(deck, "  pressure_limit: %s\n", ice_exact(limit).text);
}

char *ice_issm_deck(const ice_issm_file *file, const ice_issm_law *law, ice_error *err) {
  char *deck = ice_text_copy("constants:\n");
  append_constant(&deck, "ice_density", file, "materials.rho_ice", err);
  append_constant(&deck, "water_density", file, "materials.rho_water", err);
  append_constant(&deck, "gravity", file, "constants.g", err);
  append_constant(&deck, "year", file, "constants.yts", err);
  append_friction(&deck, file, law, err);
  ice_text_append(&deck, "grounding_line:\n  friction: %s\n", grounding_scheme(file, err));
  ice_issm_append_transient(&deck, file);
  if (!err->status) return deck;
  free(deck);
  return NULL;
}
