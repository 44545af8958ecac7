#include "mesh/seams.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "mesh/edge_table.h"
#include "mesh/outer.h"

#include <math.h>

/* As shares of an edge's size. */
static const double SEAM_GAP = 0.01;    /* covers projected coordinates in single precision */
static const double RIFT_GAP = 0.5;     /* a rift may open towards its mouth */
static const double RIFT_OVERLAP = 0.1; /* the sides of a curved one may have other vertices */

/* An outer edge in the plane, from its low end to its high one [m]. */
typedef struct {
  ice_vec2 start, end, along, opposite;
  double length;
  double height; /* of its triangle; negative if that lies to its right */
} segment;

/* Collective. The caller frees them. */
static segment *place_edges(const ice_mesh *mesh, const ice_outline_edge *edges, int64_t count) {
  ice_selection corners =
      ice_selection_create(mesh->comm, mesh->nodes, (const ice_global *)edges, 3 * count);
  double(*x)[3] = ice_selection_read(&corners, mesh->x, sizeof *mesh->x);
  double(*y)[3] = ice_selection_read(&corners, mesh->y, sizeof *mesh->y);
  ice_selection_free(&corners);
  segment *segments = ice_alloc(count, sizeof *segments);
  for (int64_t i = 0; i < count; i++) {
    const ice_vec2 start = {x[i][0], y[i][0]}, end = {x[i][1], y[i][1]}, third = {x[i][2], y[i][2]};
    const ice_vec2 along = {end.x - start.x, end.y - start.y};
    const double length = hypot(along.x, along.y);
    const double twice_area = along.x * (third.y - start.y) - along.y * (third.x - start.x);
    segments[i] = (segment){start, end, along, third, length, twice_area / length};
  }
  free(x);
  free(y);
  return segments;
}

static ice_vec2 point_along(const segment *s, double share) {
  return (ice_vec2){s->start.x + share * s->along.x, s->start.y + share * s->along.y};
}

/* A spatial hash: the midpoints of the edges, sorted by the cell of a grid that each lies in. */
typedef struct {
  const segment *segments;
  int64_t count;
  double spacing; /* [m] */
  ice_keyed *middles;
  int64_t *cells; /* their keys alone */
} grid;

/* The height of its triangle if that is less than its length, so that a thin strip is no seam. */
static double size_of(const segment *s) { return fmin(s->length, fabs(s->height)); }

/* The key of the cell that is so many columns and rows from that of a point. */
static int64_t cell_near(const grid *g, ice_vec2 point, int columns, int rows) {
  const uint64_t column = ice_hash(0, (uint64_t)llround(point.x / g->spacing) + (uint64_t)columns);
  return (int64_t)(ice_hash(column, (uint64_t)llround(point.y / g->spacing) + (uint64_t)rows) >>
                   32);
}

static grid sort_middles(const segment *segments, int64_t count) {
  grid g = {segments, count, 0, ice_alloc(count, sizeof *g.middles),
            ice_alloc(count, sizeof *g.cells)};
  for (int64_t i = 0; i < count; i++) g.spacing += segments[i].length / (double)count;
  for (int64_t i = 0; i < count; i++)
    g.middles[i] = (ice_keyed){(uint64_t)cell_near(&g, point_along(&segments[i], 0.5), 0, 0), i};
  ice_sort_keyed(g.middles, count, 32);
  for (int64_t i = 0; i < count; i++) g.cells[i] = (int64_t)g.middles[i].key;
  return g;
}

static bool has_middle_on(const segment *a, const segment *b, double gap) {
  const double widest_sine = 0.1;
  if (fabs(a->along.x * b->along.y - a->along.y * b->along.x) > widest_sine * a->length * b->length)
    return false;
  const ice_vec2 middle = point_along(a, 0.5), to = {middle.x - b->start.x, middle.y - b->start.y};
  const double share = (to.x * b->along.x + to.y * b->along.y) / (b->length * b->length);
  const double margin =
      SEAM_GAP * fmin(a->length / b->length, 1); /* clear of a short edge that follows on */
  if (share < -margin || share > 1 + margin) return false;
  const ice_vec2 nearest = point_along(b, share);
  return hypot(middle.x - nearest.x, middle.y - nearest.y) <= gap * fmin(size_of(a), size_of(b));
}

static void mark_neighbours(const grid *g, int64_t edge, double gap, const bool *is_left_out,
                            bool *is_paired) {
  const segment *own = &g->segments[edge];
  const int64_t pieces = (int64_t)fmin(own->length / g->spacing, (double)g->count) + 1;
  for (int64_t piece = 0; piece < pieces; piece++) {
    const ice_vec2 point = point_along(own, ((double)piece + 0.5) / (double)pieces);
    for (int around = 0; around < 9; around++) {
      const int64_t cell = cell_near(g, point, around % 3 - 1, around / 3 - 1);
      for (int64_t k = ice_sorted_place(g->cells, g->count, cell);
           k < g->count && g->cells[k] == cell; k++) {
        const int64_t other = g->middles[k].value;
        if (other != edge && !is_left_out[other] && has_middle_on(&g->segments[other], own, gap))
          is_paired[edge] = is_paired[other] = true;
      }
    }
  }
}

/* Which edges run along another, within a gap. The caller frees the flags. */
static bool *find_pairs(const grid *g, double gap, const bool *is_left_out) {
  bool *is_paired = ice_alloc(g->count, sizeof *is_paired);
  for (int64_t i = 0; i < g->count; i++)
    if (!is_left_out[i]) mark_neighbours(g, i, gap, is_left_out, is_paired);
  return is_paired;
}

/* The outer edges, marked with 1 + their index. */
static ice_edge_table index_edges(const ice_outline_edge *edges, int64_t count) {
  ice_edge_table table = ice_edge_table_create(count);
  for (int64_t i = 0; i < count; i++)
    ice_edge_table_mark(&table, edges[i].low, edges[i].high, 1 + i);
  return table;
}

/* -1 for an edge inside the mesh. */
static int64_t index_of(const ice_edge_table *outer, const ice_global edge[2]) {
  return ice_edge_table_find(outer, edge[0], edge[1])->marks - 1;
}

/* A boundary that names the outline of the mesh, or of a patch, has met the seam by chance. The
 * outline is the edges that run along no other; `outline` is its length. */
static bool follows_seam(const ice_boundary *boundary, const ice_edge_table *outer, const grid *g,
                         const bool *is_paired, double outline) {
  double length = 0, on_outline = 0;
  for (int64_t k = 0; k < boundary->count; k++) {
    const int64_t i = index_of(outer, boundary->edges[k]);
    if (i < 0) continue;
    length += g->segments[i].length;
    if (!is_paired[i]) on_outline += g->segments[i].length;
  }
  return on_outline < length / 4 && on_outline < outline / 4;
}

/* The caller frees the flags. */
static bool *find_rifts(const ice_mesh *mesh, const bool *has_condition,
                        const ice_outline_edge *edges, const grid *g) {
  bool *is_rift = ice_alloc(g->count, sizeof *is_rift);
  if (mesh->n_boundaries == 0) return is_rift;
  bool *is_paired = find_pairs(g, RIFT_GAP, is_rift);
  double outline = 0;
  for (int64_t i = 0; i < g->count; i++) outline += is_paired[i] ? 0 : g->segments[i].length;
  ice_edge_table outer = index_edges(edges, g->count);
  for (int b = 0; b < mesh->n_boundaries; b++) {
    const ice_boundary *boundary = &mesh->boundaries[b];
    if (!has_condition[b] && !follows_seam(boundary, &outer, g, is_paired, outline)) continue;
    for (int64_t k = 0; k < boundary->count; k++) {
      const int64_t i = index_of(&outer, boundary->edges[k]);
      if (i >= 0) is_rift[i] = true;
    }
  }
  ice_edge_table_free(&outer);
  free(is_paired);
  return is_rift;
}

/* The winding number of the outer edges around a point is how many triangles cover it. */
typedef struct {
  ice_vec2 at;
  int64_t edge, winding;
} probe;

/* 1 if its triangle lies to the left of an edge, and -1 if to the right. */
static int sense(const segment *s) { return s->height > 0 ? 1 : -1; }

/* They do not at a fold, whose place the check of a domain's triangles tells better. */
static bool edges_form_loops(const ice_outline_edge *edges, const segment *segments,
                             int64_t count) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += (uint64_t)sense(&segments[i]) * (ice_hash(0, edges[i].high) - ice_hash(0, edges[i].low));
  return sum == 0;
}

static int by_y(const void *first, const void *second) {
  const probe *a = first, *b = second;
  return (a->at.y > b->at.y) - (a->at.y < b->at.y);
}

static probe *place_probes(const segment *segments, const double *depths, int64_t count,
                           int64_t *n_probes) {
  static const double shares[] = {0.05, 0.5, 0.95};
  probe *probes = ice_alloc(ICE_COUNT(shares) * count, sizeof *probes);
  *n_probes = 0;
  for (int64_t i = 0; i < count; i++)
    for (int k = 0; k < ICE_COUNT(shares) && depths[i] > 0; k++) {
      const segment *s = &segments[i];
      const ice_vec2 on = point_along(s, shares[k]);
      const double in = depths[i] / fabs(s->height);
      const ice_vec2 at = {on.x + in * (s->opposite.x - on.x), on.y + in * (s->opposite.y - on.y)};
      probes[(*n_probes)++] = (probe){at, i, 0};
    }
  qsort(probes, (size_t)*n_probes, sizeof *probes, by_y);
  return probes;
}

static int64_t count_below(const probe *probes, int64_t count, double y) {
  int64_t low = 0, high = count;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (probes[middle].at.y < y)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Counts the edge for the probes whose ray to the east it crosses. */
static void wind(const segment *s, probe *probes, int64_t count) {
  const int turn = s->end.y > s->start.y ? sense(s) : -sense(s);
  const double top = fmax(s->start.y, s->end.y);
  for (probe *p = probes + count_below(probes, count, fmin(s->start.y, s->end.y));
       p < probes + count && p->at.y < top; p++)
    if (p->at.x < point_along(s, (p->at.y - s->start.y) / s->along.y).x) p->winding += turn;
}

/* The first outer edge whose triangle is covered by another, or -1. Each is probed `depths` inside
 * its middle and its ends [m], unless that is 0. */
static int64_t find_overlap(const ice_outline_edge *edges, const segment *segments,
                            const double *depths, int64_t count) {
  if (!edges_form_loops(edges, segments, count)) return -1;
  int64_t n_probes = 0, first = count;
  probe *probes = place_probes(segments, depths, count, &n_probes);
  for (int64_t i = 0; i < count; i++) wind(&segments[i], probes, n_probes);
  for (int64_t i = 0; i < n_probes; i++)
    if (probes[i].winding > 1) first = ice_min(first, probes[i].edge);
  free(probes);
  return first < count ? first : -1;
}

void ice_mesh_add_seams(ice_mesh *mesh, const bool *has_condition, const char *seams,
                        const char *overlap) {
  int64_t count = 0;
  ice_outline_edge *edges = ice_mesh_outer_edges(mesh, &count);
  segment *segments = place_edges(mesh, edges, count);
  const grid g = sort_middles(segments, count);
  bool *is_rift = find_rifts(mesh, has_condition, edges, &g);
  bool *is_seam = find_pairs(&g, SEAM_GAP, is_rift);
  double *depths = ice_alloc(count, sizeof *depths);

  ice_boundary *found = ice_mesh_add_boundary(mesh, seams, 0);
  for (int64_t i = 0; i < count; i++) {
    if (is_seam[i])
      ice_boundary_append(found, edges[i].low, edges[i].high);
    else
      depths[i] = (is_rift[i] ? RIFT_OVERLAP : SEAM_GAP) * size_of(&segments[i]);
  }
  const int64_t covered = find_overlap(edges, segments, depths, count);
  found = ice_mesh_add_boundary(mesh, overlap, 0);
  if (covered >= 0) ice_boundary_append(found, edges[covered].low, edges[covered].high);
  free(depths);
  free(is_seam);
  free(is_rift);
  free(g.middles);
  free(g.cells);
  free(segments);
  free(edges);
}
