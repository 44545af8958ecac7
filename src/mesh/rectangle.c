#include "mesh/rectangle.h"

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
