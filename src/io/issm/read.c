#include "io/issm/read.h"
#include "base/log.h"
#include "base/text.h"
#include "io/issm/fronts.h"
#include "io/issm/settings.h"
#include "io/issm/transient.h"
#include "mesh/check.h"

#include <math.h>
#include <stdlib.h>

/* Where one of our fields comes from. */
typedef struct {
  ice_issm_import import;
  bool optional;
  ice_issm_field stored, divisor;
  ice_location location; /* ICE_ABSENT if the model does not give it */
} field_source;

typedef struct {
  ice_issm_file file;
  const ice_issm_law *law;
  ice_global n_nodes, n_faces;
  ice_issm_forcing forcing;
  field_source sources[ICE_FIELDS];
} issm_model;

static bool is_mask(ice_field_id id) {
  return id == ICE_FIELD_ICE_LEVELSET || id == ICE_FIELD_OCEAN_LEVELSET;
}

static void require_shape(const ice_issm_file *file, const char *record, double rows,
                          int64_t columns, ice_error *err) {
  const ice_issm_matrix matrix = ice_issm_matrix_named(file, record, err);
  if ((double)matrix.rows != rows || matrix.columns != columns)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s is %" PRId64 " x %" PRId64 ", but md.mesh.numberofvertices and "
             "md.mesh.numberofelements call for %.0f x %" PRId64 "; mesh the model again",
             file->path, record, matrix.rows, matrix.columns, rows, columns);
}

static ice_status find_counts(issm_model *model, const ice_comm *comm, ice_error *err) {
  const ice_issm_file *file = &model->file;
  const double n_nodes = ice_issm_number(file, "mesh.numberofvertices", err);
  const double n_faces = ice_issm_number(file, "mesh.numberofelements", err);
  require_shape(file, "mesh.x", n_nodes, 1, err);
  require_shape(file, "mesh.y", n_nodes, 1, err);
  require_shape(file, "mesh.elements", n_faces, 3, err);
  if (err->status) return err->status;
  model->n_nodes = (ice_global)n_nodes;
  model->n_faces = (ice_global)n_faces;
  return ice_mesh_check_counts(comm, file->path, model->n_nodes, model->n_faces, err);
}

static void add_source(issm_model *model, ice_issm_import import, bool optional, ice_error *err) {
  const ice_issm_file *file = &model->file;
  const bool is_dirichlet =
      ice_rule_allows_nan(ice_field_table[import.id].rule) || import.conversion == ICE_ISSM_AS_MASK;
  field_source *source = &model->sources[import.id];
  *source = (field_source){.import = import, .optional = optional};
  source->stored = ice_issm_field_named(file, import.record, !is_dirichlet, err);
  source->location = source->stored.location;
  if (is_dirichlet && source->stored.is_series)
    source->optional = false; /* it may fix some later */
  if (source->location == ICE_ABSENT && !optional)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s is missing or empty; set it in the model and marshall it again", file->path,
             import.record);
  if (import.conversion != ICE_ISSM_OVER_P) return;
  source->divisor = ice_issm_field_named(file, "friction.p", true, err);
  if (source->location == ICE_UNIFORM) source->location = source->divisor.location;
  if (source->divisor.location != ICE_UNIFORM && source->divisor.location != source->location)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s and md.friction.p differ in shape; give both for each triangle", file->path,
             import.record);
}

/* A calving law without one of its constants would fall back on our default. */
static void add_forcing(issm_model *model, ice_issm_import import, ice_error *err) {
  const bool is_of_law = ice_field_is_of_calving(import.id) &&
                         import.id != ICE_FIELD_FRONTAL_MELT && import.id != ICE_FIELD_CALVING_MASK;
  add_source(model, import, !is_of_law, err);
  if (!is_of_law && import.id != ICE_FIELD_FRONTAL_MELT) return;
  const ice_issm_field *field = &model->sources[import.id].stored;
  const bool allows_zero = ice_field_table[import.id].rule != ICE_POSITIVE;
  if (!is_of_law && field->matrix.rows == 1 && isnan(ice_issm_value(field, 0)))
    return; /* not set */
  for (int64_t row = 0; row < field->matrix.rows - field->is_series && !err->status; row++)
    for (int64_t column = 0; column < field->matrix.columns; column++) {
      const double value = ice_issm_entry(&field->matrix, row, column);
      if (!isfinite(value) || value < 0 || (value == 0 && !allows_zero))
        ice_fail(err, ICE_BAD_INPUT,
                 "%s: md.%s, row %" PRId64 " (from 1), is %s; make it %s, or give %s in the deck",
                 model->file.path, import.record, row + 1,
                 value < 0    ? "negative"
                 : value == 0 ? "0"
                              : "not finite",
                 allows_zero ? "0 or more" : "positive", ice_field_table[import.id].key);
    }
}

static const char *either_name(const issm_model *model, const char *today, const char *in_2021) {
  return !ice_issm_has(&model->file, today) && ice_issm_has(&model->file, in_2021) ? in_2021
                                                                                   : today;
}

static void find_sources(issm_model *model, ice_error *err) {
  const ice_issm_import required[] = {
      {"geometry.thickness", ICE_FIELD_THICKNESS, ICE_ISSM_AS_STORED},
      {"geometry.base", ICE_FIELD_BASE, ICE_ISSM_AS_STORED},
      {"geometry.surface", ICE_FIELD_SURFACE, ICE_ISSM_AS_STORED},
      {"mask.ice_levelset", ICE_FIELD_ICE_LEVELSET, ICE_ISSM_AS_STORED},
      {either_name(model, "mask.ocean_levelset", "mask.groundedice_levelset"),
       ICE_FIELD_OCEAN_LEVELSET, ICE_ISSM_AS_STORED},
      {"materials.rheology_B", ICE_FIELD_GLEN_HARDNESS, ICE_ISSM_AS_STORED},
      {"materials.rheology_n", ICE_FIELD_GLEN_EXPONENT, ICE_ISSM_AS_STORED}};
  const ice_issm_import optional[] = {
      {"geometry.bed", ICE_FIELD_BED, ICE_ISSM_AS_STORED},
      {either_name(model, "initialization.sealevel", "slr.sealevel"), ICE_FIELD_SEA_LEVEL,
       ICE_ISSM_AS_STORED},
      {"stressbalance.spcvx", ICE_FIELD_FIXED_VX, ICE_ISSM_AS_STORED},
      {"stressbalance.spcvy", ICE_FIELD_FIXED_VY, ICE_ISSM_AS_STORED},
      {"initialization.vx", ICE_FIELD_VX, ICE_ISSM_NAN_AS_ZERO},
      {"initialization.vy", ICE_FIELD_VY, ICE_ISSM_NAN_AS_ZERO}};
  const ice_issm_import pressure = {"friction.effective_pressure", ICE_FIELD_EFFECTIVE_PRESSURE,
                                    ICE_ISSM_AS_STORED};
  const ice_issm_law *law = model->law;
  for (int i = 0; i < ICE_COUNT(required); i++) add_source(model, required[i], false, err);
  for (int i = 0; i < ICE_COUNT(optional); i++) add_source(model, optional[i], true, err);
  for (int i = 0; i < ICE_COUNT(law->imports) && law->imports[i].record; i++)
    add_source(model, law->imports[i], false, err);
  if (ice_issm_prescribes_pressure(&model->file, law, err)) add_source(model, pressure, false, err);
}

/* Collective. Close model->file even after a failure. */
static ice_status open_model(issm_model *model, const ice_comm *comm, const char *path,
                             ice_error *err) {
  *model = (issm_model){0};
  if (!ice_issm_open(&model->file, path, err))
    model->law = ice_issm_check_settings(&model->file, comm, err);
  if (!err->status && !find_counts(model, comm, err)) find_sources(model, err);
  if (!err->status) model->forcing = ice_issm_forcing_of(&model->file);
  return ice_agree(comm, err);
}

/* A field that is NaN throughout is not set. */
static bool has_gaps(const ice_issm_field *field) {
  const int64_t rows = field->matrix.rows - field->is_series;
  int64_t n_nan = 0;
  for (int64_t row = 0; row < rows; row++) n_nan += isnan(ice_issm_value(field, row)) != 0;
  return n_nan > 0 && n_nan < rows;
}

static bool has_effect(ice_field_id id, const ice_issm_field *field) {
  const bool zero_is_idle = ice_field_is_source(id) || id == ICE_FIELD_FRONTAL_MELT ||
                            id == ICE_FIELD_CALVING_RATE || id == ICE_FIELD_CREVASSE_WATER ||
                            id == ICE_FIELD_CALVING_THICKNESS;
  for (int64_t row = 0; row < field->matrix.rows - field->is_series; row++) {
    const double value = ice_issm_value(field, row);
    if (!isnan(value) && (value != 0 || !zero_is_idle)) return true;
  }
  return false;
}

/* Tells the files that are made from the model what a run in time would miss in them. */
static void append_needs(ice_mesh_header *header, issm_model *model) {
  char *needs = NULL;
  ice_issm_list_unsupported(&needs, &model->file);
  for (int i = 0; i < model->forcing.count; i++) {
    const ice_field_id id = model->forcing.imports[i].id;
    ice_error fault = {0};
    add_forcing(model, model->forcing.imports[i], &fault);
    if (fault.status || (ice_field_is_source(id) && has_gaps(&model->sources[id].stored)))
      ice_text_list_once(&needs, ice_field_table[id].key);
    else if (model->sources[id].location != ICE_ABSENT)
      header->has_forcing[id] = has_effect(id, &model->sources[id].stored);
  }
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if ((!ice_field_is_state(id) || is_mask(id)) && ice_issm_varies(&model->sources[id].stored))
      ice_text_list_once(&needs, ice_field_table[id].key);
  if (needs) ice_text_append(&header->deck, "time.needs: %s\n", needs);
  free(needs);
}

ice_status ice_issm_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err) {
  issm_model model;
  if (!open_model(&model, comm, path, err)) {
    header->n_nodes = model.n_nodes;
    header->n_faces = model.n_faces;
    for (int id = 0; id < ICE_FIELDS; id++) {
      header->n_node_fields += model.sources[id].location == ICE_AT_NODES;
      header->n_face_fields += model.sources[id].location == ICE_AT_FACES;
    }
    header->asks_for_inversion =
        ice_issm_number_or(&model.file, "inversion.iscontrol", 0, &(ice_error){0}) != 0;
    header->start = ice_issm_start(&model.file);
    header->deck = ice_issm_deck(&model.file, model.law, err);
    if (header->deck) append_needs(header, &model);
  }
  if (!ice_agree(comm, err)) ice_issm_warn(&model.file, comm);
  ice_issm_close(&model.file);
  return err->status;
}

static void read_coordinates(const ice_issm_file *file, ice_mesh *mesh, ice_error *err) {
  const ice_issm_matrix x = ice_issm_matrix_named(file, "mesh.x", err);
  const ice_issm_matrix y = ice_issm_matrix_named(file, "mesh.y", err);
  for (ice_global i = 0; i < mesh->nodes.count; i++) {
    mesh->x[i] = ice_issm_entry(&x, mesh->nodes.first + i, 0);
    mesh->y[i] = ice_issm_entry(&y, mesh->nodes.first + i, 0);
  }
}

static ice_status read_triangles(const ice_issm_file *file, ice_mesh *mesh, ice_error *err) {
  const ice_issm_matrix elements = ice_issm_matrix_named(file, "mesh.elements", err);
  for (ice_global i = 0; i < mesh->faces.count; i++)
    for (int corner = 0; corner < 3; corner++) {
      const double vertex = ice_issm_entry(&elements, mesh->faces.first + i, corner);
      if (vertex < 1 || vertex > (double)mesh->nodes.total || vertex != floor(vertex))
        return ice_fail(err, ICE_BAD_INPUT,
                        "%s: md.mesh.elements, row %" PRId64 " (from 1): vertex %.15g is out of "
                        "range; use whole numbers from 1 to %" PRId64,
                        file->path, mesh->faces.first + i + 1, vertex, mesh->nodes.total);
      mesh->triangles[i][corner] = (ice_global)vertex - 1;
    }
  return ICE_OK;
}

/* ISSM's front advances right up to a vertex whose level set is held at 0 or more. So does ours, if
 * the mask is far below zero at the free vertices beside it. */
static double as_mask(double level) {
  const double far = 1e7, just_positive = 1e-3; /* [m] */
  return isnan(level) ? -far : level == 0 ? just_positive : level;
}

static double convert(const field_source *source, double stored, ice_global index) {
  switch (source->import.conversion) {
  case ICE_ISSM_SQUARED: return stored * stored;
  case ICE_ISSM_INVERTED: return 1 / stored;
  case ICE_ISSM_OVER_P: return stored / ice_issm_value(&source->divisor, index);
  case ICE_ISSM_NAN_AS_ZERO: return isnan(stored) ? 0 : stored;
  case ICE_ISSM_AS_MASK: return as_mask(stored);
  default: return stored;
  }
}

/* Returns how many of the stored values are NaN. */
static int64_t fill(const field_source *source, const char *path, ice_slab slab, double *values,
                    ice_error *err) {
  int64_t n_nan = 0;
  for (ice_global i = 0; i < slab.count; i++) {
    const double stored = ice_issm_value(&source->stored, slab.first + i);
    n_nan += isnan(stored) != 0;
    values[i] = convert(source, stored, slab.first + i);
    /* ISSM interpolates the signed root, which the square no longer holds. */
    if (stored < 0 && source->import.conversion == ICE_ISSM_SQUARED)
      ice_fail(err, ICE_BAD_INPUT,
               "%s: md.%s, row %" PRId64 " (from 1): %g is negative; make it 0 or more", path,
               source->import.record, slab.first + i + 1, stored);
  }
  return n_nan;
}

/* Collective. */
static void read_field(const field_source *source, const char *path, ice_mesh *mesh,
                       ice_error *err) {
  const ice_field_id id = source->import.id;
  ice_slab slab = {.total = 1, .count = 1};
  double *values = &mesh->fields[id].uniform;
  mesh->fields[id].location = source->location;
  if (source->location != ICE_UNIFORM) {
    slab = ice_mesh_slab(mesh, source->location);
    values = ice_mesh_new_field(mesh, id, source->location);
  }
  const int64_t n_nan = fill(source, path, slab, values, err);
  /* A steady solve does not need the bed, so one with gaps is left out and not refused. */
  const bool is_unset = id == ICE_FIELD_BED ? ice_comm_any(mesh->comm, n_nan > 0)
                                            : !ice_comm_any(mesh->comm, n_nan < slab.count);
  if (source->optional && is_unset) ice_field_free(&mesh->fields[id]);
  ice_mesh_compact_field(mesh, id);
}

/* Collective. ISSM takes no NaN there, so its users write gaps as (0, 0). A forward solve has no
 * use for these records, so they are left out if they are not one value for each vertex. */
static void read_observations(const issm_model *model, ice_mesh *mesh) {
  ice_error fault = {0};
  const ice_issm_field vx = ice_issm_field_named(&model->file, "inversion.vx_obs", true, &fault);
  const ice_issm_field vy = ice_issm_field_named(&model->file, "inversion.vy_obs", true, &fault);
  if (fault.status || vx.location != ICE_AT_NODES || vy.location != ICE_AT_NODES || vx.is_series ||
      vy.is_series)
    return;
  double *to_x = ice_mesh_new_field(mesh, ICE_FIELD_OBSERVED_VX, ICE_AT_NODES);
  double *to_y = ice_mesh_new_field(mesh, ICE_FIELD_OBSERVED_VY, ICE_AT_NODES);
  bool has_some = false;
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    const double x = ice_issm_value(&vx, mesh->nodes.first + v);
    const double y = ice_issm_value(&vy, mesh->nodes.first + v);
    const bool is_known = isfinite(x + y) && (x != 0 || y != 0);
    to_x[v] = is_known ? x : NAN;
    to_y[v] = is_known ? y : NAN;
    has_some |= is_known;
  }
  if (ice_comm_any(mesh->comm, has_some)) return;
  ice_field_free(&mesh->fields[ICE_FIELD_OBSERVED_VX]);
  ice_field_free(&mesh->fields[ICE_FIELD_OBSERVED_VY]);
}

ice_status ice_issm_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err) {
  issm_model model;
  if (!open_model(&model, comm, path, err)) {
    ice_mesh_create(mesh, comm, model.n_nodes, model.n_faces);
    read_coordinates(&model.file, mesh, err);
    read_triangles(&model.file, mesh, err);
    for (int id = 0; id < ICE_FIELDS; id++)
      if (model.sources[id].location != ICE_ABSENT) read_field(&model.sources[id], path, mesh, err);
    read_observations(&model, mesh);
    /* These two are no matrices of the model, so the law's imports lack them. */
    if (model.law->number == 13) mesh->fields[ICE_FIELD_COULOMB] = ice_field_uniform(0.5);
    if (model.law->number == 14)
      mesh->fields[ICE_FIELD_THRESHOLD_SPEED] =
          ice_field_uniform(ice_issm_number(&model.file, "friction.u0", err));
  }
  ice_issm_close(&model.file);
  return ice_agree(comm, err);
}

/* Collective. For a model that is not run now, and so must not be refused. */
static void keep_if_sound(issm_model *model, ice_issm_import import, ice_mesh *mesh) {
  const char *path = model->file.path;
  const field_source *source = &model->sources[import.id];
  ice_error fault = {0};
  add_forcing(model, import, &fault);
  if (!fault.status && source->location != ICE_ABSENT) {
    read_field(source, path, mesh, &fault);
    ice_mesh_check_field(mesh, import.id, path, 1, &fault);
  }
  if (fault.status) {
    ice_field_free(&mesh->fields[import.id]);
    ice_warn(mesh->comm->log, "%s: md.%s is left out, since it has gaps or an unsupported form",
             path, import.record);
  } else if (source->stored.matrix.columns > 1) {
    ice_warn(mesh->comm->log,
             "%s: md.%s is a series, of which only the values at the start are kept; for all of "
             "it, run the model itself with a time.end",
             path, import.record);
  }
}

static void check_series(const issm_model *model, const ice_forcing_request *request,
                         ice_error *err) {
  for (const field_source *source = model->sources; source < model->sources + ICE_FIELDS;
       source++) {
    if (request->overrides(request->deck, ice_field_table[source->import.id].key)) continue;
    const ice_field_id id = source->import.id;
    if (is_mask(id) && ice_issm_varies(&source->stored))
      ice_fail(err, ICE_BAD_INPUT,
               "%s: md.%s is a series, but a run in time cannot follow a mask; give it a single "
               "column, or give %s in the deck",
               model->file.path, source->import.record, ice_field_table[id].key);
    if (source->stored.matrix.columns > 1) ice_issm_check_series(&model->file, err);
    if (source->divisor.matrix.columns > 1)
      ice_issm_refuse(&model->file, "friction.p", "a series", "that in a run in time",
                      "a single column", NULL, err);
  }
}

ice_status ice_issm_read_forcing(const char *path, const ice_forcing_request *request,
                                 ice_mesh *mesh, ice_error *err) {
  issm_model model;
  if (!open_model(&model, mesh->comm, path, err)) {
    ice_error lost = {0};
    ice_issm_check_transient(&model.file, request, request->evolves ? err : &lost);
    if (lost.status)
      ice_warn(mesh->comm->log, "%s. That matters only in a run in time", lost.message);
  }
  for (int i = 0; i < model.forcing.count && !err->status; i++) {
    const ice_issm_import import = model.forcing.imports[i];
    const ice_field_id id = import.id;
    if (request->overrides(request->deck, ice_field_table[id].key)) continue;
    if (!request->evolves) {
      keep_if_sound(&model, import, mesh);
      continue;
    }
    add_forcing(&model, import, err);
    if (!err->status && model.sources[id].location != ICE_ABSENT)
      read_field(&model.sources[id], path, mesh, err);
  }
  if (request->evolves && !err->status) check_series(&model, request, err);
  ice_issm_close(&model.file);
  return ice_agree(mesh->comm, err);
}

/* Collective. Opens the model for any one of its fields. */
static field_source *open_source(issm_model *model, const ice_comm *comm, const char *path,
                                 ice_field_id id, ice_error *err) {
  open_model(model, comm, path, err);
  for (int i = 0; i < model->forcing.count && !err->status; i++)
    if (model->forcing.imports[i].id == id) add_source(model, model->forcing.imports[i], true, err);
  return &model->sources[id];
}

ice_status ice_issm_read_series(const ice_comm *comm, const char *path, ice_field_id id,
                                ice_series *series, ice_error *err) {
  issm_model model;
  const field_source *source = open_source(&model, comm, path, id, err);
  if (!err->status && ice_issm_varies(&source->stored)) ice_issm_check_series(&model.file, err);
  if (!err->status) *series = ice_issm_series(&source->stored);
  series->width = source->location == ICE_AT_FACES ? model.n_faces : model.n_nodes;
  series->by_root = source->import.conversion == ICE_ISSM_SQUARED;
  ice_issm_close(&model.file);
  return err->status;
}

/* A negative record stands for the model's own start. */
ice_status ice_issm_read_record(const char *path, int64_t record, ice_mesh *mesh, ice_field_id id,
                                ice_error *err) {
  issm_model model;
  field_source *source = open_source(&model, mesh->comm, path, id, err);
  if (model.n_nodes != mesh->nodes.total || model.n_faces != mesh->faces.total)
    ice_fail(err, ICE_BAD_INPUT, "%s: its %s is for another mesh; name the model of this one", path,
             ice_field_table[id].name);
  else if (source->location == ICE_ABSENT)
    ice_fail(err, ICE_BAD_INPUT, "%s: it does not give %s; set that in the model or in the deck",
             path, ice_field_table[id].key);
  else if (record >= source->stored.matrix.columns)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: md.%s has no step %" PRId64 "; steps count from 0, and the file must not change "
             "until the run ends",
             path, source->import.record, record);
  source->optional = false;
  if (record >= 0) source->stored.bracket = (ice_bracket){record, record, 0};
  if (!ice_agree(mesh->comm, err)) read_field(source, path, mesh, err);
  ice_issm_close(&model.file);
  return ice_agree(mesh->comm, err);
}
