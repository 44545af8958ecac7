/* Gmsh meshes. Their text cannot be entered in the middle, so the first rank reads it all and
 * hands it out; one machine has held the whole mesh before, to make it. */
#include "io/gmsh/read.h"
#include "base/memory.h"
#include "base/sort.h"
#include "io/gmsh/file.h"

#include <stdio.h>
#include <string.h>

enum { UNUSED = -1 };

/* Drops the nodes that no triangle has, such as the centres of arcs. */
static ice_status keep_corners(ice_gmsh_file *file, const char *path, ice_error *err) {
  ice_global *number = ice_alloc(file->n_nodes, sizeof *number), kept = 0;
  ice_global *corners = (ice_global *)file->triangles;
  for (int64_t i = 0; i < 3 * file->n_triangles; i++) number[corners[i]] = 1;
  for (ice_global v = 0; v < file->n_nodes; v++) {
    number[v] = number[v] ? kept : UNUSED;
    if (number[v] != UNUSED) file->nodes[kept++] = file->nodes[v];
  }
  file->n_nodes = kept;
  for (int64_t i = 0; i < 3 * file->n_triangles; i++) corners[i] = number[corners[i]];
  for (int64_t i = 0; i < 2 * file->n_lines; i++) {
    ice_global *end = &file->lines[i / 2].ends[i % 2];
    *end = number[*end];
    if (*end == UNUSED)
      ice_fail(err, ICE_BAD_INPUT,
               "%s: the physical curve %" PRId64 " has a line that is the side of no triangle; "
               "embed its curves in the surface, or take them out of the group",
               path, file->lines[i / 2].group);
  }
  free(number);
  return err->status;
}

/* Collective. Only the first rank's file gets any content. Free it even after a failure. */
static ice_status load(ice_gmsh_file *file, const ice_comm *comm, const char *path,
                       ice_mesh_header *header, ice_error *err) {
  *file = (ice_gmsh_file){0};
  if (comm->rank == 0 && !ice_gmsh_parse(file, path, err) && !keep_corners(file, path, err))
    ice_mesh_check_counts(comm, path, file->n_nodes, file->n_triangles, err);
  *header = (ice_mesh_header){.n_nodes = file->n_nodes, .n_faces = file->n_triangles};
  ice_comm_broadcast(comm, header, sizeof *header, 0);
  return ice_agree(comm, err);
}

ice_status ice_gmsh_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err) {
  ice_gmsh_file file;
  load(&file, comm, path, header, err);
  ice_gmsh_free(&file);
  return err->status;
}

static void scatter_triangles(const ice_gmsh_file *file, ice_mesh *mesh) {
  ice_slab_fill(mesh->comm, mesh->faces, mesh->triangles, 0, file->triangles, file->n_triangles,
                sizeof *mesh->triangles);
  double *values = ice_alloc(file->n_nodes, sizeof *values);
  for (int axis = 0; axis < 2; axis++) {
    for (ice_global v = 0; v < file->n_nodes; v++)
      values[v] = axis ? file->nodes[v].y : file->nodes[v].x;
    ice_slab_fill(mesh->comm, mesh->nodes, axis ? mesh->y : mesh->x, 0, values, file->n_nodes,
                  sizeof *values);
  }
  free(values);
}

/* What every rank must know of a boundary before its edges arrive. */
typedef struct {
  char name[256];
  int64_t count; /* 0 past the last boundary */
} boundary_header;

/* Its name, less what HDF5 would take for a path; or else its number. */
static void name_group(const ice_gmsh_file *file, int64_t group, boundary_header *next) {
  snprintf(next->name, sizeof next->name, "%" PRId64, group);
  for (int64_t i = 0; i < file->n_names; i++)
    if (file->names[i].group == group && *file->names[i].text)
      snprintf(next->name, sizeof next->name, "%s", file->names[i].text);
  for (char *at = next->name; *at; at++)
    if (*at == '/' || (unsigned char)*at < ' ' || (*at == '.' && at == next->name)) *at = '_';
}

static ice_status broadcast_boundaries(const ice_gmsh_file *file, const char *path, ice_mesh *mesh,
                                       ice_error *err) {
  ice_keyed *order = ice_alloc(file->n_lines, sizeof *order), *end = order + file->n_lines;
  for (int64_t i = 0; i < file->n_lines; i++)
    order[i] = (ice_keyed){(uint64_t)file->lines[i].group, i};
  ice_sort_keyed(order, file->n_lines, 32);

  for (const ice_keyed *first = order; !err->status;) {
    boundary_header next = {0};
    while (first + next.count < end && first[next.count].key == first->key) next.count++;
    if (next.count) name_group(file, (int64_t)first->key, &next);
    ice_comm_broadcast(mesh->comm, &next, sizeof next, 0);
    if (!next.count || ice_mesh_check_boundary_count(path, mesh->n_boundaries + 1, err)) break;
    if (ice_mesh_boundary(mesh, next.name))
      ice_fail(err, ICE_BAD_INPUT, "%s: two physical curves are called '%s'; rename one", path,
               next.name);
    ice_boundary *boundary = ice_mesh_add_boundary(mesh, next.name, next.count);
    for (int64_t i = 0; i < next.count && first < end; i++, first++)
      memcpy(boundary->edges[i], file->lines[first->value].ends, sizeof *boundary->edges);
    ice_comm_broadcast(mesh->comm, boundary->edges, next.count * sizeof *boundary->edges, 0);
  }
  free(order);
  return err->status;
}

ice_status ice_gmsh_read_mesh(const ice_comm *comm, const char *path, ice_mesh *mesh,
                              ice_error *err) {
  ice_gmsh_file file;
  ice_mesh_header header;
  if (!load(&file, comm, path, &header, err)) {
    ice_mesh_create(mesh, comm, header.n_nodes, header.n_faces);
    scatter_triangles(&file, mesh);
    broadcast_boundaries(&file, path, mesh, err);
  }
  ice_gmsh_free(&file);
  return err->status;
}
