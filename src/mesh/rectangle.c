#include "mesh/rectangle.h"

#include "base/hash.h"

#include <math.h>

double ice_rectangle_cells(const double range[2], double spacing) {
  return fmax(1, ceil((range[1] - range[0]) / spacing * (1 - 1e-12)));
}

static double coordinate(const double range[2], ice_global step, ice_global steps) {
  return step == steps ? range[1] : range[0] + (range[1] - range[0]) * (double)step / (double)steps;
}

static void add_side(ice_mesh *mesh, const char *name, ice_global first, ice_global stride,
                     int64_t count) {
  ice_boundary *side = ice_mesh_add_boundary(mesh, name, 0);
  for (int64_t i = 0; i < count; i++)
    ice_boundary_append(side, first + i * stride, first + (i + 1) * stride);
}

void ice_mesh_rectangle(ice_mesh *mesh, const ice_comm *comm, const double x[2], const double y[2],
                        double spacing) {
  const ice_global columns = (ice_global)ice_rectangle_cells(x, spacing);
  const ice_global rows = (ice_global)ice_rectangle_cells(y, spacing), width = columns + 1;
  ice_mesh_create(mesh, comm, width * (rows + 1), 2 * columns * rows);

#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    mesh->x[v] = coordinate(x, (mesh->nodes.first + v) % width, columns);
    mesh->y[v] = coordinate(y, (mesh->nodes.first + v) / width, rows);
  }

#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const ice_global face = mesh->faces.first + f, row = face / 2 / columns;
    const ice_global south_west = row * width + face / 2 % columns;
    const ice_global around[4] = {south_west, south_west + 1, south_west + width + 1,
                                  south_west + width};
    const ice_global start = 2 * (face % 2) + (2 * row >= rows);
    for (int i = 0; i < 3; i++) mesh->triangles[f][i] = around[(start + i) % 4];
  }

  add_side(mesh, "west", 0, width, rows);
  add_side(mesh, "east", columns, width, rows);
  add_side(mesh, "south", 0, 1, columns);
  add_side(mesh, "north", rows * width, 1, columns);
}

enum { SHIFT_X, SHIFT_Y, DIAGONAL, CLOCKWISE, FIRST_CORNER }; /* what a number is drawn for */

static uint64_t draw(uint64_t seed, int purpose, ice_global index) {
  return ice_hash(ice_hash(seed, (uint64_t)purpose), (uint64_t)index);
}

/* How far the vertex at `step` of `steps` moves. A quarter of a cell could flatten a triangle. */
static double shift(const double range[2], ice_global step, ice_global steps, uint64_t drawn) {
  if (step == 0 || step == steps) return 0;
  return 0.2 * (2 * ice_hash_fraction(drawn) - 1) * (range[1] - range[0]) / (double)steps;
}

void ice_mesh_roughen(ice_mesh *mesh, const double x[2], const double y[2], double spacing,
                      uint64_t seed) {
  const ice_global columns = (ice_global)ice_rectangle_cells(x, spacing);
  const ice_global rows = (ice_global)ice_rectangle_cells(y, spacing), width = columns + 1;
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    const ice_global node = mesh->nodes.first + v;
    mesh->x[v] += shift(x, node % width, columns, draw(seed, SHIFT_X, node));
    mesh->y[v] += shift(y, node / width, rows, draw(seed, SHIFT_Y, node));
  }

  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const ice_global face = mesh->faces.first + f, cell = face / 2;
    const ice_global around[4] = {0, 1, width + 1, width};
    const ice_global start = 2 * (face % 2) + (ice_global)(draw(seed, DIAGONAL, cell) % 2);
    const int first = (int)(draw(seed, FIRST_CORNER, face) % 3);
    const int turn = draw(seed, CLOCKWISE, face) % 2 ? 2 : 1;
    for (int i = 0; i < 3; i++)
      mesh->triangles[f][(first + turn * i) % 3] = cell + cell / columns + around[(start + i) % 4];
  }
}

void ice_mesh_rotate(ice_mesh *mesh, double angle) {
  const double cosine = cos(angle), sine = sin(angle);
  for (ice_global v = 0; v < mesh->nodes.count; v++) {
    const double x = mesh->x[v], y = mesh->y[v];
    mesh->x[v] = cosine * x - sine * y;
    mesh->y[v] = sine * x + cosine * y;
  }
}
