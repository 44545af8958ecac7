#include "setup/ground.h"

#include "base/memory.h"
#include "setup/raster_use.h"
#include "setup/survey.h"

/* How far from sea level a survey may put the surface of the sea [m]. */
static const double SEA_SURFACE = 1;

/* At the `ends` of the survey's edges, two for each of its cells. The caller frees them. */
static double *at_ends(const ice_survey *s, const ice_global *ends, const double *values) {
  return ice_mesh_gather(&s->problem->mesh, ends, 2 * s->cells.nodes.count, values, sizeof *values);
}

/* A field of the mesh in the middle of each edge. The caller frees it. */
static double *on_edges(const ice_survey *s, const ice_global *ends, ice_field_id id) {
  const ice_field *field = &s->problem->mesh.fields[id];
  const int64_t count = s->cells.nodes.count;
  double *values =
      field->values ? at_ends(s, ends, field->values) : ice_alloc(count, sizeof *values);
  for (int64_t i = 0; i < count; i++)
    values[i] = field->values ? (values[2 * i] + values[2 * i + 1]) / 2 : field->uniform;
  return values;
}

/* One coordinate of the point of the cell beyond an edge. `outward` is that component of its
 * normal, which is as long as the edge. */
static double coordinate_beyond(const ice_cell_axis *axis, double middle, double outward) {
  const int64_t within = ice_cell_axis_nearest(axis, middle - 1e-3 * outward);
  const int64_t next = within + (outward > 0) - (outward < 0);
  return next < 0 ? axis->beyond[0] : next == axis->count ? axis->beyond[1] : axis->at[next];
}

static void place_cells(ice_survey *s, const ice_global *ends) {
  const ice_mesh *mesh = &s->problem->mesh;
  double *x = s->cells.x = at_ends(s, ends, mesh->x), *y = s->cells.y = at_ends(s, ends, mesh->y);
  for (int64_t i = 0; i < s->cells.nodes.count; i++) {
    const ice_vec2 from = {x[2 * i], y[2 * i]}, to = {x[2 * i + 1], y[2 * i + 1]};
    x[i] = coordinate_beyond(&mesh->mask->axis[0], (from.x + to.x) / 2, to.y - from.y);
    y[i] = coordinate_beyond(&mesh->mask->axis[1], (from.y + to.y) / 2, from.x - to.x);
  }
}

/* Whether a bed at sea level may stand for open water: because it is worked out from the ice's
 * surface, which a survey continues over the sea, or because a number fills its gaps. */
static bool may_show_sea_surface(const ice_deck *deck) {
  const ice_source *bed = &deck->fields[ICE_FIELD_BED];
  bool may = bed->fill == ICE_FILL_NUMBER || ice_source_reads(bed, ICE_FIELD_SURFACE) ||
             ice_source_reads(bed, ICE_FIELD_BASE) || ice_source_reads(bed, ICE_FIELD_THICKNESS);
  for (int i = 0; i < deck->n_rasters; i++) {
    if (!ice_source_reads_raster(bed, i)) continue;
    may |= deck->rasters[i].fill == ICE_FILL_NUMBER ||
           (ice_raster_use_in(bed, i) & ICE_USE_SUBTRACTED &&
            ice_source_reads_raster(&deck->fields[ICE_FIELD_THICKNESS], i));
  }
  return may;
}

/* Fills those heights of the ground over sea level that are still NaN, from a field [m]. */
static void fill_heights(ice_survey *s, ice_field_id id, double *heights, ice_error *err) {
  const int64_t count = s->cells.nodes.count;
  bool is_wanted = false;
  for (int64_t i = 0; i < count; i++) is_wanted |= isnan(heights[i]);
  if (!s->given[id] || !ice_comm_any(s->cells.comm, is_wanted)) return;

  const ice_field *level = ice_survey_field(s, id, err), *ice = &(ice_field){ICE_UNIFORM, 0, NULL};
  if (id == ICE_FIELD_SURFACE && s->given[ICE_FIELD_THICKNESS])
    ice = ice_survey_field(s, ICE_FIELD_THICKNESS, err);
  const bool may_be_sea = id != ICE_FIELD_BED || may_show_sea_surface(&s->problem->deck);
  for (int64_t i = 0; i < count; i++) {
    const double height = ice_field_at(level, i) - ice_field_at(ice, i) -
                          ice_field_at(&s->cells.fields[ICE_FIELD_SEA_LEVEL], i);
    if (isnan(heights[i]) && !(may_be_sea && fabs(height) < SEA_SURFACE)) heights[i] = height;
  }
}

static void mark_land(ice_survey *s, const ice_global *ends, int64_t *is_land, ice_error *err) {
  const int64_t count = s->cells.nodes.count;
  double *sea_level = on_edges(s, ends, ICE_FIELD_SEA_LEVEL);
  s->cells.fields[ICE_FIELD_SEA_LEVEL] = (ice_field){.location = ICE_AT_NODES, .values = sea_level};
  double *heights = ice_alloc(count, sizeof *heights);
  for (int64_t i = 0; i < count; i++) heights[i] = NAN;
  fill_heights(s, ICE_FIELD_BED, heights, err);
  fill_heights(s, ICE_FIELD_BASE, heights, err);
  fill_heights(s, ICE_FIELD_SURFACE, heights, err);

  double *own = on_edges(s, ends, s->given[ICE_FIELD_BED] ? ICE_FIELD_BED : ICE_FIELD_BASE);
  /* At the limits of the mesh, the mask may go on. */
  double *mask =
      ice_survey_evaluate(s, &s->problem->deck.mesh.raster.mask, ICE_UNIT_LEVELSET, NULL, err);
  for (int64_t i = 0; i < count; i++)
    is_land[i] = !(mask[i] > 0) && (isnan(heights[i]) ? own[i] - sea_level[i] : heights[i]) >= 0;
  free(mask);
  free(own);
  free(heights);
}

int64_t *ice_ground_find_land(const ice_problem *problem, const ice_boundary *edges,
                              ice_error *err) {
  const ice_comm *comm = problem->comm;
  const ice_slab share = ice_slab_of(edges->count, comm->rank, comm->size);
  const ice_global *ends = (const ice_global *)(edges->edges + share.first);
  ice_survey s = ice_survey_of(problem, share.count);
  s.off_mask = problem->mesh.mask;
  place_cells(&s, ends);
  int64_t *is_land = ice_alloc(edges->count, sizeof *is_land);
  mark_land(&s, ends, is_land + share.first, err);
  ice_mesh_free(&s.cells);
  ice_comm_max(comm, is_land, edges->count);
  ice_agree(comm, err);
  return is_land;
}
