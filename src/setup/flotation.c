#include "setup/flotation.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/union_find.h"
#include "physics/glacier.h"
#include "setup/geometry.h"

static const double ROUNDING = 1;   /* of elevations in whole metres [m] */
static const double MOST_FIRN = 40; /* the air in the deepest polar firn, as a height [m] */
static const double OUTLIERS = 0.1; /* the share of a survey that may be further off than that */

static bool has(const ice_field *fields, ice_field_id id) {
  return fields[id].location != ICE_ABSENT;
}

static double at(const ice_field *fields, ice_field_id id, ice_global v) {
  return ice_field_at(&fields[id], v);
}

double ice_surveyed_base(const ice_field *fields, ice_global v) {
  return has(fields, ICE_FIELD_SURFACE)
             ? at(fields, ICE_FIELD_SURFACE, v) - at(fields, ICE_FIELD_THICKNESS, v)
             : at(fields, ICE_FIELD_BASE, v);
}

static double floating_base(const ice_field *fields, const ice_physics *physics, ice_global v) {
  return ice_floating_base(physics, at(fields, ICE_FIELD_THICKNESS, v),
                           at(fields, ICE_FIELD_SEA_LEVEL, v));
}

static bool reaches_sea(const ice_field *fields, ice_global v) {
  return ice_surveyed_base(fields, v) < at(fields, ICE_FIELD_SEA_LEVEL, v);
}

bool ice_flotation_at(const ice_field *fields, const ice_physics *physics, ice_global v) {
  if (has(fields, ICE_FIELD_OCEAN_LEVELSET))
    return at(fields, ICE_FIELD_OCEAN_LEVELSET, v) <= 0 &&
           (has(fields, ICE_FIELD_BED) || reaches_sea(fields, v));
  const double afloat = floating_base(fields, physics, v);
  if (has(fields, ICE_FIELD_BED)) return afloat >= at(fields, ICE_FIELD_BED, v);
  return reaches_sea(fields, v) && ice_surveyed_base(fields, v) <= afloat + ROUNDING;
}

/* A level set may call ice grounded that is thin enough to float, which leaves it some play. */
static double settled_base(const ice_field *fields, const ice_physics *physics, bool floats,
                           ice_global v) {
  const double afloat = floating_base(fields, physics, v), given = ice_surveyed_base(fields, v);
  if (!has(fields, ICE_FIELD_BED)) return floats ? afloat : given;
  const double bed = at(fields, ICE_FIELD_BED, v), highest = fmax(bed, afloat);
  return floats ? highest : fmin(fmax(given, bed), highest);
}

bool ice_flotation_holds(const ice_mesh *mesh, const ice_field *fields,
                         const ice_physics *physics) {
  const bool has_height = has(fields, ICE_FIELD_SURFACE) || has(fields, ICE_FIELD_BASE);
  bool fails = !has(fields, ICE_FIELD_THICKNESS);
#pragma omp parallel for reduction(|| : fails)
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    if (!(at(fields, ICE_FIELD_THICKNESS, v) > 0)) continue;
    const bool floats = ice_flotation_at(fields, physics, v);
    const double off = settled_base(fields, physics, floats, v) - ice_surveyed_base(fields, v);
    const double gap = floating_base(fields, physics, v) - at(fields, ICE_FIELD_BED, v);
    fails = fails || (has_height && fabs(off) > ICE_SURVEY_PRECISION) ||
            (has(fields, ICE_FIELD_BED) && (floats ? -gap : gap) > ICE_SURVEY_PRECISION);
  }
  return !ice_comm_any(mesh->comm, fails);
}

/* Without a bed, ice that stands a little higher than it would float may hold firn, or be aground.
 * Aground, it is the fringe of ice that stands higher than any firn could explain. */

static const double LEVEL = 1e-6; /* no bed follows the flotation of its ice so closely [m] */
enum { GROUNDED = -1 };           /* stands for all vertices that certainly are */

/* A triangle with a corner that may hold firn, which also stands in for those that float. */
typedef struct {
  ice_global corners[3];
  bool is_level;
} fringe_triangle;

static bool may_be_firn(double height) { return height > 0 && isfinite(height); }

/* Every rank gets them all, since a fringe is a small part of a mesh. */
static fringe_triangle *list_fringe(const ice_mesh *mesh, const double *heights, int64_t *count) {
  double(*at_corners)[3] = ice_mesh_at_corners(mesh, heights, sizeof *heights);
  fringe_triangle *triangles = ice_alloc(0, sizeof *triangles);
  *count = 0;
  for (ice_global f = 0, capacity = 0; f < mesh->faces.count; f++) {
    const double *h = at_corners[f];
    int first = 0;
    while (first < 3 && !may_be_firn(h[first])) first++;
    if (first == 3) continue;
    if (*count == capacity)
      triangles = ice_resize(triangles, capacity = 2 * capacity + 1, sizeof *triangles);
    fringe_triangle *j = &triangles[(*count)++];
    j->is_level = fabs(h[1] - h[0]) < LEVEL && fabs(h[2] - h[0]) < LEVEL;
    for (int i = 0; i < 3; i++)
      j->corners[i] = isinf(h[i]) ? GROUNDED : mesh->triangles[f][h[i] > 0 ? i : first];
  }
  free(at_corners);
  return ice_comm_gather_lists(mesh->comm, triangles, count, sizeof *triangles);
}

/* Collective. Counts the vertices that may hold firn and are no such fringe: those that no chain of
 * their kind joins to higher ice, and those of triangles whose three heights are the same.
 *
 * `heights` has the height of the ice over where it would float [m], for this rank's vertices:
 * 0 for floating ice or none, and infinity for ice that is certainly grounded. */
static int64_t count_firn(const ice_mesh *mesh, const double *heights) {
  int64_t n_triangles = 0, count = 0;
  fringe_triangle *triangles = list_fringe(mesh, heights, &n_triangles);
  ice_global *vertices = ice_alloc(3 * n_triangles + 1, sizeof *vertices);
  for (int64_t i = 0; i < 3 * n_triangles; i++) vertices[i] = triangles[i / 3].corners[i % 3];
  vertices[3 * n_triangles] = GROUNDED; /* which sorts to place 0 */
  const ice_local n_vertices = (ice_local)ice_sort_unique(vertices, 3 * n_triangles + 1);

  ice_local *parent = ice_union_find_create(n_vertices);
  bool *is_level = ice_alloc(n_vertices, sizeof *is_level);
  for (const fringe_triangle *j = triangles; j < triangles + n_triangles; j++) {
    ice_local place[3];
    for (int i = 0; i < 3; i++) {
      place[i] = (ice_local)ice_sorted_place(vertices, n_vertices, j->corners[i]);
      ice_union_find_join(parent, place[0], place[i]);
      is_level[place[i]] |= j->is_level;
    }
  }
  for (ice_local i = 1; i < n_vertices; i++)
    count += is_level[i] || ice_union_find_root(parent, i) != ice_union_find_root(parent, 0);
  free(is_level);
  free(parent);
  free(vertices);
  free(triangles);
  return count;
}

/* Counts of the vertices with ice. */
typedef struct {
  int64_t all, afloat;
  int64_t near;    /* not afloat, but firn could account for their height */
  int64_t far_off; /* from where they would settle */
} vertex_counts;

static bool is_near_flotation(const ice_field *fields, const ice_physics *physics, ice_global v) {
  return reaches_sea(fields, v) &&
         ice_surveyed_base(fields, v) <= floating_base(fields, physics, v) + MOST_FIRN;
}

/* How far the given base or surface is from that of ice on `base` [m]. */
static double distance(const ice_field *fields, double base, ice_global v) {
  return fmax(fabs(ice_surveyed_base(fields, v) - base),
              fabs(at(fields, ICE_FIELD_BASE, v) - base));
}

static bool has_ice(const ice_field *fields, ice_global v) { return ice_node_has_ice(fields, v); }

static vertex_counts count_vertices(const ice_mesh *mesh, const ice_physics *physics) {
  const ice_field *fields = mesh->fields;
  int64_t all = 0, afloat = 0, near = 0, far_off = 0;
#pragma omp parallel for reduction(+ : all, afloat, near, far_off)
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    if (!has_ice(fields, v)) continue;
    const bool floats = ice_flotation_at(fields, physics, v);
    all++;
    afloat += floats;
    near += !floats && is_near_flotation(fields, physics, v);
    far_off += distance(fields, settled_base(fields, physics, floats, v), v) > MOST_FIRN;
  }
  int64_t sums[] = {all, afloat, near, far_off};
  ice_comm_sum(mesh->comm, sums, ICE_COUNT(sums));
  return (vertex_counts){sums[0], sums[1], sums[2], sums[3]};
}

/* The vertices whose height may be firn as well as a bed. A survey without firn has its shelves at
 * flotation, and only a fringe of the grounded ice just above it. */
static int64_t count_ambiguous(const ice_mesh *mesh, const ice_physics *physics,
                               vertex_counts ice) {
  const ice_field *fields = mesh->fields;
  if (has(fields, ICE_FIELD_BED) || has(fields, ICE_FIELD_OCEAN_LEVELSET)) return 0;
  if (ice.near == 0 || ice.near > ice.afloat || ice.afloat + ice.near == ice.all) return ice.near;
  double *heights = ice_alloc(mesh->nodes.count, sizeof *heights);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    if (has_ice(fields, v) && !ice_flotation_at(fields, physics, v))
      heights[v] = is_near_flotation(fields, physics, v)
                       ? ice_surveyed_base(fields, v) - floating_base(fields, physics, v)
                       : INFINITY;
  const int64_t count = count_firn(mesh, heights);
  free(heights);
  return count;
}

static bool gives_friction(const ice_deck *deck, const ice_mesh *mesh) {
  return ice_deck_sets(deck, "friction") || has(mesh->fields, ICE_FIELD_FRICTION_COEFFICIENT) ||
         has(mesh->fields, ICE_FIELD_COULOMB);
}

/* Values that are right to within rounding keep their bits. */
static void move_ice(ice_mesh *mesh, const ice_physics *physics, bool all_floats,
                     bool some_floats) {
  const ice_field *fields = mesh->fields;
  ice_mesh moved = {.nodes = mesh->nodes};
  double *base = ice_mesh_new_field(&moved, ICE_FIELD_BASE, ICE_AT_NODES);
  double *surface = ice_mesh_new_field(&moved, ICE_FIELD_SURFACE, ICE_AT_NODES);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    const bool floats = all_floats || ice_flotation_at(fields, physics, v);
    const double settled =
        some_floats ? settled_base(fields, physics, floats, v) : ice_surveyed_base(fields, v);
    const bool stays = distance(fields, settled, v) < ICE_SURVEY_PRECISION / 2;
    base[v] = stays ? at(fields, ICE_FIELD_BASE, v) : settled;
    surface[v] =
        stays ? at(fields, ICE_FIELD_SURFACE, v) : settled + at(fields, ICE_FIELD_THICKNESS, v);
  }
  for (ice_field_id id = ICE_FIELD_BASE; id <= ICE_FIELD_SURFACE; id++) {
    ice_field_free(&mesh->fields[id]);
    mesh->fields[id] = moved.fields[id];
    ice_mesh_compact_field(mesh, id);
  }
}

ice_status ice_flotation_settle(const ice_deck *deck, ice_mesh *mesh, ice_error *err) {
  const vertex_counts ice = count_vertices(mesh, &deck->physics);
  if ((double)ice.far_off > OUTLIERS * (double)ice.all)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: the geometry contradicts itself: at %s of the %s vertices with ice, base "
                    "or surface is over %g m from where ice of that thickness floats or lies on "
                    "the bed; correct it, or set geometry.base and geometry.surface, or else "
                    "geometry.thickness, to auto",
                    deck->path, ice_count(ice.far_off).text, ice_count(ice.all).text, MOST_FIRN);

  const int64_t ambiguous = count_ambiguous(mesh, &deck->physics, ice);
  const bool has_firn = ambiguous > 0;
  if (has_firn && (ice.afloat + ice.near < ice.all || gives_friction(deck, mesh)))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: at %s vertices the ice stands up to %g m higher than it would float, "
                    "which may be firn on a shelf or a bed under it; give geometry.bed (as "
                    "surface - thickness, if all is grounded) or geometry.ocean_levelset (as -1, "
                    "if all floats)",
                    deck->path, ice_count(ambiguous).text, MOST_FIRN);
  move_ice(mesh, &deck->physics, has_firn, has_firn || ice.afloat > 0);
  return ICE_OK;
}
