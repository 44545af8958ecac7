#include "mesh/rough.h"

#include "base/hash.h"
#include "mesh/rectangle.h"

#include <math.h>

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
