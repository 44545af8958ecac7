#include "mesh/seams.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "mesh/edge_table.h"
#include "mesh/outer.h"

#include <math.h>

/* As a share of an edge's size. It covers projected coordinates in single precision. */
static const double WIDEST_GAP = 0.01;

typedef struct {
  ice_vec2 start, along;
  double length;
  double gap; /* the widest that makes it a seam [m] */
} segment;

/* The middles of the edges, sorted by the cell of a grid that each lies in. */
typedef struct {
  const segment *segments;
  int64_t count;
  double spacing; /* [m] */
  ice_keyed *middles;
  int64_t *cells; /* their keys alone */
} grid;

static int64_t drop_named(const ice_mesh *mesh, ice_outer_edge *edges, int64_t count) {
  ice_edge_table named = ice_boundary_edges(mesh->boundaries, mesh->n_boundaries);
  int64_t kept = 0;
  for (int64_t i = 0; i < count; i++)
    if (!ice_edge_table_find(&named, edges[i].low, edges[i].high)->marks) edges[kept++] = edges[i];
  ice_edge_table_free(&named);
  return kept;
}

/* The size is the height of the triangle if that is less, so that a thin strip is no seam. */
static segment *measure(const ice_mesh *mesh, const ice_outer_edge *edges, int64_t count) {
  ice_selection corners =
      ice_selection_create(mesh->comm, mesh->nodes, (const ice_global *)edges, 3 * count);
  double(*x)[3] = ice_selection_read(&corners, mesh->x, sizeof *mesh->x);
  double(*y)[3] = ice_selection_read(&corners, mesh->y, sizeof *mesh->y);
  ice_selection_free(&corners);
  segment *segments = ice_alloc(count, sizeof *segments);
  for (int64_t i = 0; i < count; i++) {
    const ice_vec2 start = {x[i][0], y[i][0]}, along = {x[i][1] - start.x, y[i][1] - start.y};
    const double length = hypot(along.x, along.y);
    const double twice_area = fabs(along.x * (y[i][2] - start.y) - along.y * (x[i][2] - start.x));
    segments[i] = (segment){start, along, length, WIDEST_GAP * fmin(length, twice_area / length)};
  }
  free(x);
  free(y);
  return segments;
}

static ice_vec2 point_on(const segment *s, double share) {
  return (ice_vec2){s->start.x + share * s->along.x, s->start.y + share * s->along.y};
}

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
    g.middles[i] = (ice_keyed){(uint64_t)cell_near(&g, point_on(&segments[i], 0.5), 0, 0), i};
  ice_sort_keyed(g.middles, count, 32);
  for (int64_t i = 0; i < count; i++) g.cells[i] = (int64_t)g.middles[i].key;
  return g;
}

/* Edges that cross are those of overlapping triangles, which have a check of their own. */
static bool has_middle_on(const segment *a, const segment *b) {
  const double widest_sine = 0.1;
  if (fabs(a->along.x * b->along.y - a->along.y * b->along.x) > widest_sine * a->length * b->length)
    return false;
  const ice_vec2 middle = point_on(a, 0.5), to = {middle.x - b->start.x, middle.y - b->start.y};
  const double share = (to.x * b->along.x + to.y * b->along.y) / (b->length * b->length);
  const ice_vec2 nearest = point_on(b, fmin(fmax(share, 0), 1));
  return hypot(middle.x - nearest.x, middle.y - nearest.y) <= fmin(a->gap, b->gap);
}

static void mark_neighbours(const grid *g, int64_t edge, bool *is_seam) {
  const segment *own = &g->segments[edge];
  const int64_t pieces = (int64_t)fmin(own->length / g->spacing, (double)g->count) + 1;
  for (int64_t piece = 0; piece < pieces; piece++) {
    const ice_vec2 point = point_on(own, ((double)piece + 0.5) / (double)pieces);
    for (int around = 0; around < 9; around++) {
      const int64_t cell = cell_near(g, point, around % 3 - 1, around / 3 - 1);
      for (int64_t k = ice_sorted_place(g->cells, g->count, cell);
           k < g->count && g->cells[k] == cell; k++) {
        const int64_t other = g->middles[k].value;
        if (other != edge && has_middle_on(&g->segments[other], own))
          is_seam[edge] = is_seam[other] = true;
      }
    }
  }
}

void ice_mesh_add_seams(ice_mesh *mesh, const char *name) {
  int64_t count = 0;
  ice_outer_edge *edges = ice_mesh_outer_edges(mesh, &count);
  count = drop_named(mesh, edges, count);
  segment *segments = measure(mesh, edges, count);
  const grid g = sort_middles(segments, count);
  bool *is_seam = ice_alloc(count, sizeof *is_seam);
  for (int64_t i = 0; i < count; i++) mark_neighbours(&g, i, is_seam);

  ice_boundary *seams = ice_mesh_add_boundary(mesh, name, count);
  seams->count = 0;
  for (int64_t i = 0; i < count; i++) {
    if (!is_seam[i]) continue;
    seams->edges[seams->count][0] = edges[i].low;
    seams->edges[seams->count++][1] = edges[i].high;
  }
  free(is_seam);
  free(g.middles);
  free(g.cells);
  free(segments);
  free(edges);
}
