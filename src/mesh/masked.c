#include "mesh/masked.h"

#include "base/memory.h"

#include <string.h>

typedef enum { WEST, EAST, SOUTH, NORTH, MARGIN, SIDES } side;

typedef struct {
  int x, y;
} offset;

/* The two triangles of a cell: their corners, counter-clockwise from the cell's south-west one,
 * and for the side that starts at each corner, the cell whose other triangle lies beyond it. */
static const offset corners[2][3] = {{{0, 0}, {1, 0}, {1, 1}}, {{0, 0}, {1, 1}, {0, 1}}};
static const offset beyond[2][3] = {{{0, -1}, {1, 0}, {0, 0}}, {{0, 0}, {0, 1}, {-1, 0}}};

/* What a rank makes of its rows. */
typedef struct {
  const ice_masked_grid *grid;
  ice_slab rows;
  int64_t n_nodes, n_faces;
  double *x, *y;
  ice_global (*triangles)[3];
  ice_boundary sides[SIDES];
} part;

ice_slab ice_masked_rows(const ice_comm *comm, int64_t rows) {
  const ice_slab own = ice_slab_of(rows, comm->rank, comm->size);
  if (own.count == 0) return own;
  const int64_t first = ice_max(own.first - 1, 0);
  return (ice_slab){rows, first, ice_min(own.first + own.count + 2, rows) - first};
}

static bool is_kept(const ice_masked_grid *grid, int64_t i, int64_t j, int half) {
  if (i < 0 || j < 0 || i + 1 >= grid->columns || j + 1 >= grid->rows) return false;
  const bool *south_west = grid->has_ice + (j - grid->known.first) * grid->columns + i;
  bool kept = false;
  for (const offset *c = corners[half]; c < corners[half] + 3; c++)
    kept |= south_west[c->y * grid->columns + c->x];
  return kept;
}

static bool is_vertex(const ice_masked_grid *grid, int64_t i, int64_t j) {
  for (int half = 0; half < 2; half++)
    for (const offset *c = corners[half]; c < corners[half] + 3; c++)
      if (is_kept(grid, i - c->x, j - c->y, half)) return true;
  return false;
}

static void count_part(part *p) {
  int64_t n_nodes = 0, n_faces = 0;
#pragma omp parallel for reduction(+ : n_nodes, n_faces)
  for (int64_t j = p->rows.first; j < p->rows.first + p->rows.count; j++)
    for (int64_t i = 0; i < p->grid->columns; i++) {
      n_nodes += is_vertex(p->grid, i, j);
      n_faces += is_kept(p->grid, i, j, 0) + is_kept(p->grid, i, j, 1);
    }
  p->n_nodes = n_nodes;
  p->n_faces = n_faces;
}

/* Numbers the vertices of a row from `next` on; the other points get -1. */
static ice_global number_row(const ice_masked_grid *grid, int64_t j, ice_global next,
                             ice_global *numbers) {
  for (int64_t i = 0; i < grid->columns; i++) numbers[i] = is_vertex(grid, i, j) ? next++ : -1;
  return next;
}

static side side_towards(const ice_masked_grid *grid, int64_t i, int64_t j) {
  if (i < 0 || i + 1 == grid->columns) return i < 0 ? WEST : EAST;
  if (j < 0 || j + 1 == grid->rows) return j < 0 ? SOUTH : NORTH;
  return MARGIN;
}

static void add_edge(ice_boundary *boundary, ice_global from, ice_global to) {
  if ((boundary->count & (boundary->count - 1)) == 0) /* room doubles at each power of two */
    boundary->edges = ice_resize(boundary->edges, 2 * boundary->count + 1, sizeof *boundary->edges);
  boundary->edges[boundary->count][0] = from;
  boundary->edges[boundary->count++][1] = to;
}

/* `numbers` holds those of row j, and then those of the next. */
static void add_triangle(part *p, int64_t i, int64_t j, int half, const ice_global *numbers) {
  ice_global *vertex = p->triangles[p->n_faces++];
  for (int c = 0; c < 3; c++)
    vertex[c] = numbers[corners[half][c].y * p->grid->columns + i + corners[half][c].x];
  for (int c = 0; c < 3; c++) {
    const int64_t other_i = i + beyond[half][c].x, other_j = j + beyond[half][c].y;
    if (!is_kept(p->grid, other_i, other_j, 1 - half))
      add_edge(&p->sides[side_towards(p->grid, other_i, other_j)], vertex[c], vertex[(c + 1) % 3]);
  }
}

static void fill_part(part *p, ice_global first_node) {
  const ice_masked_grid *grid = p->grid;
  p->x = ice_alloc(p->n_nodes, sizeof *p->x);
  p->y = ice_alloc(p->n_nodes, sizeof *p->y);
  p->triangles = ice_alloc(p->n_faces, sizeof *p->triangles);
  p->n_faces = 0;
  ice_global *numbers = ice_alloc(2 * grid->columns, sizeof *numbers);
  ice_global *above = numbers + grid->columns, next = first_node;
  if (p->rows.count) next = number_row(grid, p->rows.first, next, above);
  for (int64_t j = p->rows.first; j < p->rows.first + p->rows.count; j++) {
    memcpy(numbers, above, grid->columns * sizeof *numbers);
    next = number_row(grid, j + 1, next, above);
    for (int64_t i = 0; i < grid->columns; i++) {
      if (numbers[i] < 0) continue;
      p->x[numbers[i] - first_node] = grid->x[i];
      p->y[numbers[i] - first_node] = grid->y[j];
      for (int half = 0; half < 2; half++)
        if (is_kept(grid, i, j, half)) add_triangle(p, i, j, half, numbers);
    }
  }
  free(numbers);
}

static void add_boundaries(ice_mesh *mesh, ice_boundary sides[SIDES]) {
  static const char *const names[SIDES] = {"west", "east", "south", "north", "margin"};
  for (side s = 0; s < SIDES; s++) {
    int64_t count = sides[s].count;
    const size_t size = sizeof *sides[s].edges;
    void *edges = ice_comm_gather_lists(mesh->comm, sides[s].edges, &count, size);
    if (count) memcpy(ice_mesh_add_boundary(mesh, names[s], count)->edges, edges, count * size);
    free(edges);
  }
}

void ice_mesh_masked(ice_mesh *mesh, const ice_comm *comm, const ice_masked_grid *grid) {
  part p = {.grid = grid, .rows = ice_slab_of(grid->rows, comm->rank, comm->size)};
  count_part(&p);
  int64_t totals[] = {p.n_nodes, p.n_faces};
  ice_comm_sum(comm, totals, ICE_COUNT(totals));
  fill_part(&p, ice_comm_sum_before(comm, p.n_nodes));

  ice_mesh_create(mesh, comm, totals[0], totals[1]);
  ice_slab_fill(comm, mesh->nodes, mesh->x, 0, p.x, p.n_nodes, sizeof *p.x);
  free(p.x);
  ice_slab_fill(comm, mesh->nodes, mesh->y, 0, p.y, p.n_nodes, sizeof *p.y);
  free(p.y);
  ice_slab_fill(comm, mesh->faces, mesh->triangles, 0, p.triangles, p.n_faces, sizeof *p.triangles);
  free(p.triangles);
  add_boundaries(mesh, p.sides);
}
