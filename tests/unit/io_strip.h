/* A small result for the tests of the writers. */
#ifndef ICE_TESTS_IO_STRIP_H
#define ICE_TESTS_IO_STRIP_H

#include "io_support.h"

#include "io/output.h"

static const double year = 1024; /* [s]; a power of two, so that speeds keep their bits */

/* A strip of triangles, with vx = 3 m/yr, vy = 4 m/yr and a thickness of 100 m plus the index. */
typedef struct {
  ice_mesh mesh;
  ice_solution solution;
  ice_output output;
} strip;

static inline void make_strip(strip *made, ice_global n_nodes) {
  const ice_global n_faces = n_nodes - 2;
  ice_mesh *mesh = &made->mesh;
  ice_mesh_create(mesh, &listener, n_nodes, n_faces);
  double *thickness = ice_mesh_new_field(mesh, ICE_FIELD_THICKNESS, ICE_AT_NODES);
  double *fixed = ice_mesh_new_field(mesh, ICE_FIELD_FIXED_VX, ICE_AT_NODES);
  mesh->fields[ICE_FIELD_GLEN_EXPONENT] = ice_field_uniform(3);
  mesh->fields[ICE_FIELD_THRESHOLD_SPEED] = ice_field_uniform(2 / year);
  ice_mesh_add_boundary(mesh, "west", 1)->edges[0][1] = 1;
  ice_mesh_add_boundary(mesh, "east", 0);
  ice_solution *solution = &made->solution;
  *solution =
      (ice_solution){ice_alloc(n_nodes, 8),
                     ice_alloc(n_nodes, 8),
                     ice_alloc(n_faces, 8),
                     ice_alloc(n_faces, 8),
                     ice_alloc(n_faces, 1),
                     .record = {"cpu", "pt", true, 1e-9, 77, 5, 1.5, .setup_seconds = 0.25}};
  for (ice_global i = 0; i < n_nodes; i++) {
    mesh->x[i] = 10 * (double)i;
    mesh->y[i] = 30 * (double)(i % 2);
    thickness[i] = 100 + (double)i;
    fixed[i] = i ? NAN : 3 / year;
    solution->vx[i] = 3 / year;
    solution->vy[i] = 4 / year;
  }
  for (ice_global i = 0; i < n_faces; i++) {
    for (int corner = 0; corner < 3; corner++) mesh->triangles[i][corner] = i + corner;
    solution->viscosity[i] = 1e14;
    solution->is_ice[i] = 1;
  }
  made->output =
      (ice_output){mesh, "A strip", "title: A strip\n", year, 9000, solution, NULL, NULL};
}

static inline void free_strip(strip *made) {
  ice_mesh_free(&made->mesh);
  free(made->solution.vx);
  free(made->solution.vy);
  free(made->solution.viscosity);
  free(made->solution.area);
  free(made->solution.is_ice);
}

#endif
