/* Seeded random meshes, on one rank. */
#ifndef ICE_TESTS_RANDOM_MESH_H
#define ICE_TESTS_RANDOM_MESH_H

#include "support.h"

#include "mesh/rectangle.h"
#include "physics/triangle.h"

static const double RANDOM_MESH_SPACING = 1000; /* [m] */

static inline ice_corner_vectors random_corners(uint64_t *seed, double size) {
  ice_corner_vectors vectors;
  for (int i = 0; i < 3; i++) {
    vectors.x.at[i] = random_between(seed, -size, size);
    vectors.y.at[i] = random_between(seed, -size, size);
  }
  return vectors;
}

/* A rough rectangle of so many cells, at an angle to the axes. */
static inline ice_mesh random_rectangle(int columns, int rows, uint64_t seed) {
  const double x[2] = {0, columns * RANDOM_MESH_SPACING}, y[2] = {0, rows * RANDOM_MESH_SPACING};
  ice_mesh mesh;
  ice_mesh_rectangle(&mesh, &ice_comm_alone, x, y, RANDOM_MESH_SPACING);
  ice_mesh_roughen(&mesh, x, y, RANDOM_MESH_SPACING, seed);
  ice_mesh_rotate(&mesh, random_between(&seed, 0.2, 1.3));
  return mesh;
}

/* Rings of vertices around vertex 0, which has a triangle for each spoke. The quarters of the rim
 * are named like the sides of a rectangle. */
static inline ice_mesh random_wheel(int spokes, int rings, uint64_t seed) {
  ice_mesh mesh;
  ice_mesh_create(&mesh, &ice_comm_alone, 1 + (ice_global)spokes * rings,
                  (ice_global)spokes * (2 * rings - 1));
  ice_global(*triangle)[3] = mesh.triangles;
  for (int i = 0; i < spokes * rings; i++) {
    const int ring = i / spokes, here = 1 + i, next = 1 + ring * spokes + (i + 1) % spokes;
    const double angle = 2 * M_PI * (i % spokes + random_between(&seed, -0.2, 0.2)) / spokes;
    mesh.x[here] = (ring + 1) * RANDOM_MESH_SPACING * cos(angle);
    mesh.y[here] = (ring + 1) * RANDOM_MESH_SPACING * sin(angle);
    const ice_global around[4] = {here, next, ring ? next - spokes : 0, here - spokes};
    for (int half = 0; half < (ring ? 2 : 1); half++, triangle++)
      for (int corner = 0; corner < 3; corner++)
        (*triangle)[corner] = around[(2 * half + corner) % 4];
  }

  const char *const quarters[] = {"east", "north", "west", "south"};
  for (int q = 0; q < 4; q++) {
    const int first = q * spokes / 4, end = (q + 1) * spokes / 4;
    ice_boundary *rim = ice_mesh_add_boundary(&mesh, quarters[q], end - first);
    for (int i = 0; i < 2 * rim->count; i++)
      rim->edges[i / 2][i % 2] = 1 + (rings - 1) * spokes + (first + i / 2 + i % 2) % spokes;
  }
  return mesh;
}

/* Negative if the triangle runs clockwise. */
static inline double mesh_twice_area(const ice_mesh *mesh, ice_global face) {
  ice_corner_vectors position;
  for (int i = 0; i < 3; i++) {
    position.x.at[i] = mesh->x[mesh->triangles[face][i]];
    position.y.at[i] = mesh->y[mesh->triangles[face][i]];
  }
  return ice_triangle_shape(position).twice_area;
}

#endif
