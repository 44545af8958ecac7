/* Vertex (i, j) is the south-west corner of cell (i, j), and both belong to the rank of row j. */
#include "mesh/masked.h"

#include "base/memory.h"

#include <string.h>

typedef enum { SOUTH, EAST, NORTH, WEST, MARGIN, SIDES } side;

/* How many of each there are in a row, or before it. */
typedef struct {
  int64_t nodes, faces, edges[SIDES];
} tally;

/* What a rank makes of its rows. */
typedef struct {
  const ice_masked_grid *grid;
  ice_slab rows;
  tally *before; /* each of them, and one more */
  ice_global first_node;
  double *x, *y;
  ice_global (*triangles)[3];
  ice_boundary sides[SIDES];
} part;

static ice_slab own_rows(const ice_comm *comm, int64_t rows) {
  return ice_slab_of(rows + 1, comm->rank, comm->size);
}

ice_slab ice_masked_rows(const ice_comm *comm, int64_t rows) {
  const ice_slab own = own_rows(comm, rows);
  const int64_t first = ice_max(own.first - 1, 0);
  return (ice_slab){rows, first, ice_min(own.first + own.count + 1, rows) - first};
}

static bool is_inside(const ice_masked_grid *grid, int64_t i, int64_t j) {
  return i >= 0 && j >= 0 && i < grid->columns && j < grid->rows;
}

static bool has_ice(const ice_masked_grid *grid, int64_t i, int64_t j) {
  return is_inside(grid, i, j) && grid->has_ice[(j - grid->known.first) * grid->columns + i];
}

static bool is_vertex(const ice_masked_grid *grid, int64_t i, int64_t j) {
  return has_ice(grid, i, j) || has_ice(grid, i - 1, j) || has_ice(grid, i, j - 1) ||
         has_ice(grid, i - 1, j - 1);
}

static double line_before(const double *points, int64_t count, int64_t i) {
  return (points[ice_max(i - 1, 0)] + points[ice_min(i, count - 1)]) / 2;
}

/* The boundary that a side of a cell with ice belongs to, or SIDES if it has ice beyond. */
static side boundary_at(const ice_masked_grid *grid, int64_t i, int64_t j, side s) {
  static const int across[4][2] = {
      [SOUTH] = {0, -1}, [EAST] = {1, 0}, [NORTH] = {0, 1}, [WEST] = {-1, 0}};
  const int64_t next_i = i + across[s][0], next_j = j + across[s][1];
  return has_ice(grid, next_i, next_j) ? SIDES : is_inside(grid, next_i, next_j) ? MARGIN : s;
}

static tally count_row(const ice_masked_grid *grid, int64_t j) {
  tally found = {0};
  for (int64_t i = 0; i <= grid->columns; i++) {
    found.nodes += is_vertex(grid, i, j);
    if (!has_ice(grid, i, j)) continue;
    found.faces += 2;
    for (side s = SOUTH; s <= WEST; s++) {
      const side boundary = boundary_at(grid, i, j, s);
      if (boundary != SIDES) found.edges[boundary]++;
    }
  }
  return found;
}

/* Returns the total. */
static tally count_part(part *p) {
  tally *before = p->before = ice_alloc(p->rows.count + 1, sizeof *before);
#pragma omp parallel for schedule(dynamic, 16)
  for (int64_t row = 0; row < p->rows.count; row++)
    before[row + 1] = count_row(p->grid, p->rows.first + row);
  for (int64_t row = 0; row < p->rows.count; row++) {
    before[row + 1].nodes += before[row].nodes;
    before[row + 1].faces += before[row].faces;
    for (side s = 0; s < SIDES; s++) before[row + 1].edges[s] += before[row].edges[s];
  }
  return before[p->rows.count];
}

/* `below` and `above` are its western vertices. */
static void add_cell(const part *p, int64_t i, int64_t j, ice_global below, ice_global above,
                     tally *next) {
  const ice_global around[4] = {below, below + 1, above + 1, above};
  for (int start = 0; start < 4; start += 2, next->faces++)
    for (int c = 0; c < 3; c++) p->triangles[next->faces][c] = around[(start + c) % 4];
  for (side s = SOUTH; s <= WEST; s++) {
    const side boundary = boundary_at(p->grid, i, j, s);
    if (boundary == SIDES) continue;
    ice_global *edge = p->sides[boundary].edges[next->edges[boundary]++];
    edge[0] = around[s];
    edge[1] = around[(s + 1) % 4];
  }
}

static void fill_row(const part *p, int64_t row) {
  const ice_masked_grid *grid = p->grid;
  const int64_t j = p->rows.first + row;
  tally next = p->before[row];
  ice_global above = p->first_node + p->before[row + 1].nodes;
  for (int64_t i = 0; i <= grid->columns; above += is_vertex(grid, i++, j + 1)) {
    if (!is_vertex(grid, i, j)) continue;
    p->x[next.nodes] = line_before(grid->x, grid->columns, i);
    p->y[next.nodes] = line_before(grid->y, grid->rows, j);
    if (has_ice(grid, i, j)) add_cell(p, i, j, p->first_node + next.nodes, above, &next);
    next.nodes++;
  }
}

static void fill_part(part *p, tally total) {
  p->x = ice_alloc(total.nodes, sizeof *p->x);
  p->y = ice_alloc(total.nodes, sizeof *p->y);
  p->triangles = ice_alloc(total.faces, sizeof *p->triangles);
  for (side s = 0; s < SIDES; s++)
    p->sides[s] =
        (ice_boundary){NULL, total.edges[s], ice_alloc(total.edges[s], sizeof(ice_global[2]))};
#pragma omp parallel for
  for (int64_t row = 0; row < p->rows.count; row++) fill_row(p, row);
  free(p->before);
}

static void add_boundaries(ice_mesh *mesh, ice_boundary sides[SIDES]) {
  static const char *const names[SIDES] = {"south", "east", "north", "west", "margin"};
  for (side s = 0; s < SIDES; s++) {
    int64_t count = sides[s].count;
    const size_t size = sizeof *sides[s].edges;
    void *edges = ice_comm_gather_lists(mesh->comm, sides[s].edges, &count, size);
    if (count) memcpy(ice_mesh_add_boundary(mesh, names[s], count)->edges, edges, count * size);
    free(edges);
  }
}

/* Counts the ends of a row's runs of cells, and lists them unless `columns` is NULL. */
static int64_t find_changes(const ice_masked_grid *grid, int64_t j, int64_t *columns) {
  int64_t count = 0;
  for (int64_t i = 0; i <= grid->columns; i++) {
    if (has_ice(grid, i, j) == has_ice(grid, i - 1, j)) continue;
    if (columns) columns[count] = i;
    count++;
  }
  return count;
}

static ice_cell_axis copy_axis(const double *at, int64_t count, const double beyond[2]) {
  return (ice_cell_axis){count, ice_duplicate(at, count, sizeof *at), {beyond[0], beyond[1]}};
}

static ice_cell_mask *share_mask(const ice_comm *comm, const ice_masked_grid *grid, ice_slab own) {
  const int64_t end = ice_min(own.first + own.count, grid->rows);
  int64_t *start = ice_alloc(grid->rows + 1, sizeof *start);
  for (int64_t j = own.first; j < end; j++) start[j + 1] = find_changes(grid, j, NULL);
  ice_comm_sum(comm, start, grid->rows + 1);
  for (int64_t j = 0; j < grid->rows; j++) start[j + 1] += start[j];

  int64_t *changes = ice_alloc(start[grid->rows], sizeof *changes);
  for (int64_t j = own.first; j < end; j++) find_changes(grid, j, changes + start[j]);
  ice_comm_sum(comm, changes, start[grid->rows]);

  ice_cell_mask *mask = ice_alloc(1, sizeof *mask);
  *mask = (ice_cell_mask){{copy_axis(grid->x, grid->columns, grid->beyond[0]),
                           copy_axis(grid->y, grid->rows, grid->beyond[1])},
                          start,
                          changes};
  return mask;
}

void ice_mesh_masked(ice_mesh *mesh, const ice_comm *comm, const ice_masked_grid *grid) {
  part p = {.grid = grid, .rows = own_rows(comm, grid->rows)};
  const tally own = count_part(&p);
  int64_t totals[] = {own.nodes, own.faces};
  ice_comm_sum(comm, totals, ICE_COUNT(totals));
  p.first_node = ice_comm_sum_before(comm, own.nodes);
  fill_part(&p, own);

  ice_mesh_create(mesh, comm, totals[0], totals[1]);
  ice_slab_fill(comm, mesh->nodes, mesh->x, 0, p.x, own.nodes, sizeof *p.x);
  free(p.x);
  ice_slab_fill(comm, mesh->nodes, mesh->y, 0, p.y, own.nodes, sizeof *p.y);
  free(p.y);
  ice_slab_fill(comm, mesh->faces, mesh->triangles, 0, p.triangles, own.faces, sizeof *p.triangles);
  free(p.triangles);
  add_boundaries(mesh, p.sides);
  mesh->mask = share_mask(comm, grid, p.rows);
}
