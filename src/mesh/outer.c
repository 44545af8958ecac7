#include "mesh/outer.h"

#include "base/memory.h"
#include "mesh/edges.h"

#include <string.h>

void ice_mesh_add_outer_boundary(ice_mesh *mesh, const char *name) {
  uint8_t *ones = memset(ice_alloc(mesh->faces.count, 1), 1, (size_t)mesh->faces.count);
  ice_edges edges = ice_edges_create(mesh, ones);
  free(ones);
  int64_t total = 0;
  for (ice_local e = 0; e < edges.count; e++) total += !edges.marks[e].on_two;
  int64_t next = ice_comm_sum_before(mesh->comm, total);
  ice_comm_sum(mesh->comm, &total, 1);

  ice_boundary *outer = ice_mesh_add_boundary(mesh, name, total);
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    for (ice_local e = edges.before[v]; e < edges.before[v + 1]; e++) {
      if (edges.marks[e].on_two) continue;
      outer->edges[next][0] = mesh->nodes.first + v;
      outer->edges[next++][1] = edges.high[e];
    }
  ice_comm_sum(mesh->comm, (ice_global *)outer->edges, 2 * total); /* the other ranks' are zeros */
  ice_edges_free(&edges);
}
