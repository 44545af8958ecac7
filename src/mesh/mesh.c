#include "mesh/mesh.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <omp.h>
#include <string.h>

void ice_mesh_create(ice_mesh *mesh, const ice_comm *comm, ice_global n_nodes, ice_global n_faces) {
  *mesh = (ice_mesh){.comm = comm,
                     .nodes = ice_slab_of(n_nodes, comm->rank, comm->size),
                     .faces = ice_slab_of(n_faces, comm->rank, comm->size)};
  mesh->x = ice_alloc(mesh->nodes.count, sizeof *mesh->x);
  mesh->y = ice_alloc(mesh->nodes.count, sizeof *mesh->y);
  mesh->triangles = ice_alloc(mesh->faces.count, sizeof *mesh->triangles);
}

ice_mesh ice_mesh_copy_shape(const ice_mesh *mesh) {
  ice_mesh copy;
  ice_mesh_create(&copy, mesh->comm, mesh->nodes.total, mesh->faces.total);
  ice_copy_in_parallel(copy.x, mesh->x, (size_t)mesh->nodes.count * sizeof *copy.x);
  ice_copy_in_parallel(copy.y, mesh->y, (size_t)mesh->nodes.count * sizeof *copy.y);
  ice_copy_in_parallel(copy.triangles, mesh->triangles,
                       (size_t)mesh->faces.count * sizeof *copy.triangles);
  return copy;
}

void ice_mesh_free(ice_mesh *mesh) {
  free(mesh->x);
  free(mesh->y);
  free(mesh->triangles);
  for (int id = 0; id < ICE_FIELDS; id++) {
    ice_field_free(&mesh->fields[id]);
    ice_field_free(&mesh->originals[id]);
  }
  for (int i = 0; i < mesh->n_boundaries; i++) ice_boundary_free(&mesh->boundaries[i]);
  free(mesh->boundaries);
  ice_names_free(&mesh->boundary_index);
  ice_attributes_free(&mesh->projection);
  ice_cell_mask_destroy(mesh->mask);
  *mesh = (ice_mesh){0};
}

ice_slab ice_mesh_slab(const ice_mesh *mesh, ice_location location) {
  return location == ICE_AT_FACES ? mesh->faces : mesh->nodes;
}

double *ice_mesh_new_field(ice_mesh *mesh, ice_field_id id, ice_location location) {
  ice_field *field = &mesh->fields[id];
  ice_field_free(field);
  field->location = location;
  field->values = ice_alloc(ice_mesh_slab(mesh, location).count, sizeof *field->values);
  return field->values;
}

void ice_mesh_compact_field(ice_mesh *mesh, ice_field_id id) {
  ice_field *field = &mesh->fields[id];
  if (!field->values) return;
  const ice_global count = ice_mesh_slab(mesh, field->location).count;
  double first = count ? field->values[0] : NAN; /* the first rank's slab is never empty */
  ice_comm_broadcast(mesh->comm, &first, sizeof first, 0);
  bool varies = false;
#pragma omp parallel reduction(|| : varies)
  {
    const int64_t part = omp_get_thread_num(), parts = omp_get_num_threads();
    for (ice_global i = count * part / parts, end = count * (part + 1) / parts; i < end && !varies;
         i++)
      varies = field->values[i] != first;
  }
  if (ice_comm_any(mesh->comm, varies)) return;
  ice_field_free(field);
  *field = ice_field_uniform(first);
}

ice_range ice_mesh_range(const ice_mesh *mesh, const ice_field *field) {
  const ice_slab slab = ice_mesh_slab(mesh, field->location);
  if (!field->values)
    return (ice_range){field->uniform, field->uniform, isnan(field->uniform) ? 0 : slab.total};
  double least = INFINITY, most = -INFINITY;
  int64_t count = 0;
#pragma omp parallel for reduction(min : least) reduction(max : most) reduction(+ : count)
  for (ice_global i = 0; i < slab.count; i++) {
    const double value = field->values[i];
    if (value < least) least = value;
    if (value > most) most = value;
    count += !isnan(value);
  }
  double reach[] = {-least, most};
  ice_comm_max_real(mesh->comm, reach, ICE_COUNT(reach));
  ice_comm_sum(mesh->comm, &count, 1);
  return (ice_range){-reach[0], reach[1], count};
}

double ice_mesh_span(const ice_mesh *mesh) {
  const ice_range x = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->x});
  const ice_range y = ice_mesh_range(mesh, &(ice_field){ICE_AT_NODES, 0, mesh->y});
  return fmax(x.most - x.least, y.most - y.least);
}

ice_selection ice_mesh_select_corners(const ice_mesh *mesh, ice_global start, ice_global count) {
  return ice_selection_create(mesh->comm, mesh->nodes, mesh->triangles[start], 3 * count);
}

void *ice_mesh_gather(const ice_mesh *mesh, const ice_global *nodes, int64_t count,
                      const void *slab_values, size_t size) {
  ice_selection selection = ice_selection_create(mesh->comm, mesh->nodes, nodes, count);
  void *values = ice_selection_read(&selection, slab_values, size);
  ice_selection_free(&selection);
  return values;
}

void *ice_mesh_at_corners(const ice_mesh *mesh, const void *slab_values, size_t size) {
  return ice_mesh_gather(mesh, mesh->triangles[0], 3 * mesh->faces.count, slab_values, size);
}

ice_boundary *ice_mesh_add_boundary(ice_mesh *mesh, const char *name, int64_t count) {
  mesh->boundaries = ice_resize(mesh->boundaries, mesh->n_boundaries + 1, sizeof *mesh->boundaries);
  if (!ice_mesh_boundary(mesh, name))
    ice_names_set(&mesh->boundary_index, name, mesh->n_boundaries);
  ice_boundary *boundary = &mesh->boundaries[mesh->n_boundaries++];
  *boundary = (ice_boundary){ice_text_copy(name), count, ice_alloc(count, sizeof *boundary->edges)};
  return boundary;
}

const ice_boundary *ice_mesh_boundary(const ice_mesh *mesh, const char *name) {
  const int index = ice_names_find(&mesh->boundary_index, name, strlen(name));
  return index < 0 ? NULL : &mesh->boundaries[index];
}

void ice_mesh_remove_boundary(ice_mesh *mesh, const char *name) {
  const int index = ice_names_find(&mesh->boundary_index, name, strlen(name));
  ice_names_set(&mesh->boundary_index, name, -1);
  ice_boundary_free(&mesh->boundaries[index]);
  mesh->n_boundaries--;
  for (int i = index; i < mesh->n_boundaries; i++) {
    mesh->boundaries[i] = mesh->boundaries[i + 1];
    ice_names_set(&mesh->boundary_index, mesh->boundaries[i].name, i);
  }
}

ice_boundary ice_mesh_take_last_boundary(ice_mesh *mesh) {
  const ice_boundary last = mesh->boundaries[--mesh->n_boundaries];
  ice_names_set(&mesh->boundary_index, last.name, -1);
  return last;
}

void ice_boundary_append(ice_boundary *boundary, ice_global from, ice_global to) {
  if ((boundary->count & (boundary->count - 1)) == 0) /* capacity doubles at each power of two */
    boundary->edges = ice_resize(boundary->edges, 2 * boundary->count + 1, sizeof *boundary->edges);
  boundary->edges[boundary->count][0] = from;
  boundary->edges[boundary->count++][1] = to;
}

void ice_boundary_free(ice_boundary *boundary) {
  free(boundary->name);
  free(boundary->edges);
}

ice_edge_table ice_boundary_edges(const ice_boundary *boundaries, int count) {
  int64_t n_edges = 0;
  for (int b = 0; b < count; b++) n_edges += boundaries[b].count;
  ice_edge_table table = ice_edge_table_create(n_edges);
  for (int b = 0; b < count; b++)
    for (int64_t i = 0; i < boundaries[b].count; i++)
      ice_edge_table_mark(&table, boundaries[b].edges[i][0], boundaries[b].edges[i][1], 1);
  return table;
}

ice_node_list ice_boundary_nodes(const ice_boundary *boundary, ice_slab slab) {
  ice_node_list list = {ice_alloc(2 * boundary->count, sizeof *list.at), 0};
  for (int64_t i = 0; i < 2 * boundary->count; i++) {
    const ice_global node = boundary->edges[i / 2][i % 2];
    if (ice_slab_holds(slab, node)) list.at[list.count++] = node - slab.first;
  }
  list.count = ice_sort_unique(list.at, list.count);
  return list;
}
