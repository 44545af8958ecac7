#include "setup/edges.h"

ice_node_grouping ice_mesh_group_by_node(const ice_system *builder, const ice_mesh *mesh,
                                         ice_keyed *items, int64_t count, ice_route *route) {
  *route = ice_route_to_slabs(mesh->comm, mesh->nodes.total, (const ice_global *)items, 2, count);
  const ice_local n_arrived = (ice_local)route->n_received;
  ice_node_grouping job = {ice_route_send(route, items, sizeof *items), mesh->nodes.first,
                           .node = ice_system_array(builder, n_arrived, sizeof *job.node)};
  ICE_EACH(builder, find_node_of_item, &job, n_arrived);
  job.groups =
      builder->backend->group(builder->queue, job.node, n_arrived, (ice_local)mesh->nodes.count);
  ice_system_release(builder, job.node);
  job.values = ice_system_array(builder, n_arrived, sizeof *job.values);
  ICE_EACH(builder, gather_member, &job, n_arrived);
  ice_system_release(builder, job.items);
  return (ice_node_grouping){.groups = job.groups, .values = job.values};
}

void ice_node_grouping_release(const ice_system *builder, const ice_node_grouping *grouping) {
  ice_system_release(builder, grouping->groups.start);
  ice_system_release(builder, grouping->groups.member);
  ice_system_release(builder, grouping->values);
}

static void number_edges(const ice_system *builder, ice_side_merge *job, ice_local n_nodes,
                         int64_t n_sides) {
  ice_edges *edges = &job->edges;
  job->higher = ice_system_array(builder, n_sides, sizeof *job->higher);
  edges->before = ice_system_array(builder, n_nodes + 1, sizeof *edges->before);
  ICE_EACH(builder, count_edges, job, n_nodes);
  edges->total = edges->count =
      builder->backend->prefix_sum(builder->queue, edges->before, n_nodes);
  edges->first = ice_comm_sum_before(builder->comm, edges->count);
  ice_comm_sum(builder->comm, &edges->total, 1);

  edges->low = ice_system_array(builder, edges->count, sizeof *edges->low);
  edges->high = ice_system_array(builder, edges->count, sizeof *edges->high);
  edges->marks = ice_system_array(builder, edges->count, sizeof *edges->marks);
  edges->of_side = ice_system_array(builder, n_sides, sizeof *edges->of_side);
  ICE_EACH(builder, merge_sides, job, n_nodes);
  ice_system_release(builder, job->higher);
}

ice_edges ice_edges_create(const ice_system *builder, const ice_mesh *mesh,
                           const uint8_t *face_marks) {
  const ice_local n_faces = (ice_local)mesh->faces.count;
  ice_side_merge job = {(const ice_global *)mesh->triangles, face_marks,
                        .listed = ice_system_array(builder, n_faces, sizeof(ice_keyed[3]))};
  ICE_EACH(builder, list_sides, &job, n_faces);
  ice_route route;
  const ice_node_grouping grouping =
      ice_mesh_group_by_node(builder, mesh, job.listed, 3 * (int64_t)n_faces, &route);
  job.groups = grouping.groups;
  job.sides = grouping.values;
  number_edges(builder, &job, (ice_local)mesh->nodes.count, route.n_received);
  ice_node_grouping_release(builder, &grouping);
  job.edges.of_side = ice_route_reply(&route, job.edges.of_side, sizeof *job.edges.of_side);
  ice_route_free(&route);
  return job.edges;
}

void ice_edges_release(const ice_system *builder, const ice_edges *edges) {
  const void *arrays[] = {edges->before, edges->low, edges->high, edges->marks, edges->of_side};
  for (int i = 0; i < ICE_COUNT(arrays); i++) ice_system_release(builder, arrays[i]);
}

ice_global *ice_edges_of_boundary(const ice_system *builder, const ice_mesh *mesh,
                                  const ice_edges *edges, const ice_boundary *boundary) {
  const ice_edge_search job = {
      *edges, mesh->nodes.first, mesh->nodes.count,
      ice_system_borrow(builder, boundary->edges, boundary->count, sizeof *boundary->edges),
      ice_system_array(builder, boundary->count, sizeof *job.found)};
  ICE_EACH(builder, find_edge, &job, (ice_local)boundary->count);
  ice_system_give_back(builder, job.ends);
  ice_global *found = ice_builder_fetch(builder, job.found, boundary->count, sizeof *found);
  ice_comm_max(mesh->comm, found, boundary->count);
  return found;
}
