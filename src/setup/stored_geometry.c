#include "setup/stored_geometry.h"

#include "base/log.h"
#include "io/format.h"
#include "setup/flotation.h"
#include "setup/geometry.h"
#include "setup/raster_use.h"

#include <math.h>

static const double SAME = 1e-6;    /* covers a trip through other units [m] */
static const double NO_BED = -1e30; /* which no ice reaches [m] */
static const double MISFIT = 1;     /* beyond the rounding of a survey [m] */

typedef struct {
  const ice_deck *deck;
  ice_mesh *mesh;
  ice_field stored[ICE_FIELDS]; /* the file's geometry; borrowed from the mesh */
  ice_physics physics;          /* that the file was made with */
  bool is_model;                /* with all of its geometry */
} comparison;

static bool gives(const comparison *c, ice_field_id id) {
  return ice_geometry_is_given(c->deck, id);
}

static bool is_auto(const comparison *c, ice_field_id id) {
  return c->deck->fields[id].kind == ICE_SOURCE_DERIVED;
}

static comparison compare(const ice_deck *deck, ice_mesh *mesh) {
  comparison c = {deck, mesh, .physics = ice_geometry_stored_physics(deck),
                  .is_model = deck->stored.is_model};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!ice_field_is_geometry(id)) continue;
    /* A level set that the deck works out from the stored one may not have replaced it yet. */
    const bool is_waiting = id == ICE_FIELD_OCEAN_LEVELSET &&
                            ice_source_reads(&deck->fields[id], id) &&
                            !mesh->originals[id].location;
    c.stored[id] = deck->fields[id].kind && !is_waiting ? mesh->originals[id] : mesh->fields[id];
    if (id != ICE_FIELD_BED && id != ICE_FIELD_SEA_LEVEL && !c.stored[id].location)
      c.is_model = false;
  }
  return c;
}

/* To fill a gap, or to add a field to a bare mesh (one with no stored deck), is no change. */
static bool changes(const comparison *c, ice_field_id id) {
  if (!gives(c, id)) return false;
  if (!c->stored[id].location && (id != ICE_FIELD_SEA_LEVEL || !c->is_model)) return c->is_model;
  bool differs = false;
#pragma omp parallel for reduction(|| : differs)
  for (ice_global v = 0; v < c->mesh->nodes.count; v++)
    differs = differs ||
              fabs(ice_field_at(&c->mesh->fields[id], v) - ice_field_at(&c->stored[id], v)) > SAME;
  return ice_comm_any(c->mesh->comm, differs);
}

/* A deck may just be stating the densities and the sea level that a bare mesh was made for. It
 * changes them if the mesh fits the defaults, and not those. */
static bool changes_flotation(const comparison *c) {
  const ice_physics *now = &c->deck->physics;
  const bool has_other_densities =
      now->ice_density != c->physics.ice_density || now->water_density != c->physics.water_density;
  if (c->is_model || !(has_other_densities || gives(c, ICE_FIELD_SEA_LEVEL)))
    return has_other_densities;
  comparison in_new_sea = *c;
  in_new_sea.stored[ICE_FIELD_SEA_LEVEL] = c->mesh->fields[ICE_FIELD_SEA_LEVEL];
  return ice_flotation_holds(c->mesh, c->stored, &c->physics) &&
         !ice_flotation_holds(c->mesh, in_new_sea.stored, now);
}

static void drop(const comparison *c, ice_field_id id) {
  if (gives(c, id)) return;
  ice_field_free(&c->mesh->fields[id]);
  c->mesh->derived[id] = false;
}

static double stored_base(const comparison *c, ice_global v) {
  return c->stored[ICE_FIELD_BASE].location ? ice_field_at(&c->stored[ICE_FIELD_BASE], v)
                                            : ice_surveyed_base(c->stored, v);
}

/* Without a bed, the base of what was grounded stands for it, and what floated goes on floating. */
static double stored_bed(const comparison *c, ice_global v) {
  if (c->stored[ICE_FIELD_BED].location) return ice_field_at(&c->stored[ICE_FIELD_BED], v);
  return ice_flotation_at(c->stored, &c->physics, v) ? NO_BED : stored_base(c, v);
}

/* Where the file has a gap, the deck has mended it. */
static void imply_bed(const comparison *c) {
  double *bed = ice_mesh_new_field(c->mesh, ICE_FIELD_BED, ICE_AT_NODES);
#pragma omp parallel for
  for (ice_global v = 0; v < c->mesh->nodes.count; v++)
    bed[v] = isnan(stored_base(c, v)) ? ice_surveyed_base(c->mesh->fields, v) : stored_bed(c, v);
}

/* How far the stored base or thickness would move if it were derived again from the stored bed,
 * with nothing changed [m]. A bare mesh has no geometry of its own to keep, as its base is settled
 * in any case; and what was derived is derived again on any refined mesh. */
static double misfit(const comparison *c, ice_field_id id) {
  const bool given[ICE_FIELDS] = {[ICE_FIELD_BED] = true};
  const ice_derivation *way = ice_geometry_derivation(given, id);
  const ice_field *stored = c->stored, *kept = &stored[way->inputs[0]];
  if (!stored[id].location || !kept->location || (id == ICE_FIELD_BASE && !c->is_model) ||
      (c->deck->mesh.refine && c->mesh->derived[ICE_FIELD_BASE]))
    return 0;
  double most = 0;
#pragma omp parallel for reduction(max : most)
  for (ice_global v = 0; v < c->mesh->nodes.count; v++) {
    const double was = ice_field_at(&stored[id], v), from = ice_field_at(kept, v);
    const double derived = way->rule(&c->physics, from, stored_bed(c, v),
                                     ice_field_at(&stored[ICE_FIELD_SEA_LEVEL], v));
    if (!isnan(from)) most = fmax(most, fabs(derived - was));
  }
  ice_comm_max_real(c->mesh->comm, &most, 1);
  return most;
}

static void report_misfit(const comparison *c) {
  if (c->deck->fields[ICE_FIELD_BASE].kind || ice_geometry_is_replaced(c->deck, c->mesh)) return;
  const double most = misfit(c, ICE_FIELD_BASE);
  if (most <= MISFIT) return;
  ice_warn(c->mesh->comm->log,
           "%s: its ice is up to %.4g m from where it would float or lie on the bed, and any "
           "change of the geometry rebuilds all of it; for a matching control, set %s to auto in "
           "both runs",
           ice_deck_mesh_name(c->deck), most,
           gives(c, ICE_FIELD_OCEAN_LEVELSET)
               ? "geometry.base and geometry.surface"
               : "geometry.base, geometry.surface and geometry.ocean_levelset");
}

/* Under a shelf, each metre that a surface is off becomes nine of thickness. */
static ice_status check_surface(const comparison *c, ice_error *err) {
  if (c->deck->fields[ICE_FIELD_THICKNESS].kind || c->mesh->derived[ICE_FIELD_THICKNESS] ||
      gives(c, ICE_FIELD_BASE))
    return ICE_OK;
  const double most = misfit(c, ICE_FIELD_THICKNESS);
  if (most <= MISFIT) return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: its thickness is up to %.4g m from what its own surface, bed and flotation "
                  "give, so it cannot follow geometry.surface; change geometry.thickness instead, "
                  "or set it to auto to take all of it from the surface",
                  ice_deck_mesh_name(c->deck), most);
}

/* What follows from that bed counts as given, since the bed itself is not kept. */
static void derive_over_implied_bed(const comparison *c) {
  ice_mesh *mesh = c->mesh;
  bool given[ICE_FIELDS];
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) given[id] = mesh->fields[id].location;
  for (ice_field_id id = ICE_FIELD_THICKNESS; id <= ICE_FIELD_BASE; id++) {
    if (given[id]) continue;
    ice_geometry_derive(mesh, &c->deck->physics, ice_geometry_derivation(given, id));
    mesh->derived[id] = false;
  }
  ice_field_free(&mesh->fields[ICE_FIELD_BED]);
}

/* The thickness stays, unless it is the surface that the deck or an earlier run gave. */
static ice_status drop_dependents(const comparison *c, bool *is_settled, ice_error *err) {
  ice_mesh *mesh = c->mesh;
  const bool has_bed = mesh->fields[ICE_FIELD_BED].location,
             had_base = c->stored[ICE_FIELD_BASE].location;
  if (has_bed && !c->deck->fields[ICE_FIELD_THICKNESS].kind &&
      !c->deck->fields[ICE_FIELD_SURFACE].kind && changes(c, ICE_FIELD_BASE) &&
      !changes(c, ICE_FIELD_BED))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: geometry.base: ice floats or lies on the bed, so its base cannot change "
                    "alone; change geometry.thickness or geometry.bed, and the base follows",
                    c->deck->fields[ICE_FIELD_BASE].origin);
  const bool keeps_surface =
      gives(c, ICE_FIELD_SURFACE) || !mesh->fields[ICE_FIELD_THICKNESS].location ||
      (mesh->derived[ICE_FIELD_THICKNESS] && has_bed && !is_auto(c, ICE_FIELD_SURFACE));
  if (keeps_surface && check_surface(c, err)) return err->status;
  if (!keeps_surface || gives(c, ICE_FIELD_THICKNESS)) report_misfit(c);
  const bool has_underside = has_bed || gives(c, ICE_FIELD_BASE);
  const bool implies_bed =
      !has_underside && (keeps_surface ? had_base && !gives(c, ICE_FIELD_THICKNESS)
                                       : had_base || c->stored[ICE_FIELD_SURFACE].location);
  *is_settled = implies_bed && c->stored[ICE_FIELD_OCEAN_LEVELSET].location &&
                !gives(c, ICE_FIELD_OCEAN_LEVELSET);
  if (implies_bed) imply_bed(c);
  if (has_underside || implies_bed)
    drop(c, keeps_surface ? ICE_FIELD_THICKNESS : ICE_FIELD_SURFACE);
  drop(c, ICE_FIELD_BASE);
  drop(c, ICE_FIELD_OCEAN_LEVELSET);
  if (implies_bed) derive_over_implied_bed(c);
  return ICE_OK;
}

/* ISSM uses the three as they are stored. In any other file, one of them has been edited. */
static ice_status check_heights(const comparison *c, ice_error *err) {
  const ice_field *fields = c->mesh->fields;
  for (ice_field_id id = ICE_FIELD_THICKNESS; id <= ICE_FIELD_SURFACE; id++)
    if (!fields[id].location) return ICE_OK;
  double most = 0;
#pragma omp parallel for reduction(max : most)
  for (ice_global v = 0; v < c->mesh->nodes.count; v++)
    most =
        fmax(most, fabs(ice_surveyed_base(fields, v) - ice_field_at(&fields[ICE_FIELD_BASE], v)));
  ice_comm_max_real(c->mesh->comm, &most, 1);
  ice_format format = ICE_FORMAT_HDF5;
  if (most > ICE_SURVEY_PRECISION && c->deck->mesh.file)
    ice_format_detect(c->mesh->comm, c->deck->mesh.file, &format, err);
  if (!(most > ICE_SURVEY_PRECISION) || format == ICE_FORMAT_ISSM) return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s: surface less base differs from thickness by up to %.3g m; have what is out "
                  "of date derived, as by setting geometry.base, geometry.surface and "
                  "geometry.ocean_levelset to auto",
                  ice_deck_mesh_name(c->deck), most);
}

bool ice_geometry_moves_grounding_line(const ice_deck *deck, const ice_mesh *mesh) {
  const ice_field *before = &mesh->originals[ICE_FIELD_OCEAN_LEVELSET];
  const ice_field *now = &mesh->fields[ICE_FIELD_OCEAN_LEVELSET];
  if (!ice_geometry_is_given(deck, ICE_FIELD_OCEAN_LEVELSET)) return false;
  bool moves = false;
#pragma omp parallel for reduction(|| : moves)
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    moves = moves || (ice_field_at(before, v) > 0) != (ice_field_at(now, v) > 0);
  return ice_comm_any(mesh->comm, moves);
}

void ice_geometry_report_misfit(const ice_deck *deck, ice_mesh *mesh) {
  const comparison c = compare(deck, mesh);
  report_misfit(&c);
}

ice_status ice_geometry_follow(const ice_deck *deck, ice_mesh *mesh, bool *is_settled,
                               ice_error *err) {
  const comparison c = compare(deck, mesh);
  /* Without a bed, only the one that the stored ice implies can give both. */
  const bool needs_implied_bed = !mesh->fields[ICE_FIELD_BED].location &&
                                 mesh->fields[ICE_FIELD_THICKNESS].location &&
                                 is_auto(&c, ICE_FIELD_BASE) && is_auto(&c, ICE_FIELD_SURFACE);
  bool is_changed = needs_implied_bed || changes_flotation(&c);
  for (ice_field_id id = ICE_FIELD_BED; id <= ICE_FIELD_SEA_LEVEL; id++)
    is_changed = is_changed || changes(&c, id);
  if (is_changed) return drop_dependents(&c, is_settled, err);
  if (deck->mesh.refine) ice_geometry_drop_derived(deck, mesh);
  *is_settled = c.is_model;
  return c.is_model && !ice_geometry_is_replaced(deck, mesh) ? check_heights(&c, err) : ICE_OK;
}
