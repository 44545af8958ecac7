/* The mesh's arrays go to the builder, stay there for all levels, and come back one by one as the
 * last makes them. So a GPU never holds the whole of the fine mesh. */
#include "setup/refine.h"

#include "setup/edges.h"

typedef struct {
  const ice_system *builder;
  ice_mesh *mesh;        /* its slabs stay the coarse ones while its arrays are replaced */
  ice_slab nodes, faces; /* of the fine mesh */
  ice_edges edges;
  ice_selection high_ends;
  bool is_alone, is_last;
} refinement;

static uint8_t *mark_faces(const refinement *r) {
  const ice_mesh *mesh = r->mesh;
  ice_marking job = {.of_node = ice_system_array(r->builder, mesh->nodes.count, 1),
                     .of_face = ice_system_array(r->builder, mesh->faces.count, 1)};
  memcpy(job.fields, mesh->fields, sizeof job.fields);
  ICE_EACH(r->builder, mark_vertex, &job, (ice_local)mesh->nodes.count);
  if (r->is_alone) {
    job.triangles = (const ice_global *)mesh->triangles;
  } else {
    uint8_t *of_corner = ice_mesh_at_corners(mesh, job.of_node, 1);
    free(job.of_node);
    job.of_node = of_corner;
  }
  ICE_EACH(r->builder, mark_triangle, &job, (ice_local)mesh->faces.count);
  ice_system_release(r->builder, job.of_node);
  return job.of_face;
}

/* A fine array in place of a coarse one. */
static void *succeed(const refinement *r, const void *coarse, void *fine, ice_slab slab,
                     size_t size) {
  ice_system_release(r->builder, coarse);
  return r->is_last ? ice_builder_fetch(r->builder, fine, slab.count, size) : fine;
}

static double *refine_node_values(refinement *r, const double *coarse, ice_midpoint_rule rule) {
  const ice_slab old = r->mesh->nodes;
  double *fine = ice_system_array(r->builder, r->nodes.count, sizeof *fine);
  ice_halving job = {coarse, NULL, rule, r->edges.low, .marks = r->edges.marks};
  if (r->is_alone) {
    job.added = fine ? fine + old.count : NULL;
    job.high = r->edges.high;
    ICE_EACH(r->builder, halve_edge, &job, r->edges.count);
    ice_system_copy(r->builder, fine, coarse, old.count * sizeof *fine);
  } else {
    const ice_comm *comm = r->mesh->comm;
    job.added = ice_selection_read(&r->high_ends, coarse, sizeof *coarse);
    ICE_EACH(r->builder, halve_edge, &job, r->edges.count);
    ice_slab_fill(comm, r->nodes, fine, 0, coarse, old.count, sizeof *fine);
    ice_slab_fill(comm, r->nodes, fine, old.total, job.added, r->edges.count, sizeof *fine);
    free(job.added);
  }
  return succeed(r, coarse, fine, r->nodes, sizeof *fine);
}

/* On several ranks, the children of a rank's triangles don't quite make up its fine slab. */
static void *deliver_children(const refinement *r, const void *coarse, void *children,
                              size_t size) {
  if (r->is_alone) return succeed(r, coarse, children, r->faces, size);
  void *fine = ice_alloc(r->faces.count, size);
  ice_slab_fill(r->mesh->comm, r->faces, fine, 0, children, 4 * r->mesh->faces.count, size);
  free(children);
  return succeed(r, coarse, fine, r->faces, size);
}

static double *refine_face_values(const refinement *r, const double *coarse) {
  const ice_local n_children = (ice_local)(4 * r->mesh->faces.count);
  const ice_halving job = {coarse,
                           .added = ice_system_array(r->builder, n_children, sizeof *coarse)};
  ICE_EACH(r->builder, inherit_value, &job, n_children);
  return deliver_children(r, coarse, job.added, sizeof *coarse);
}

static void refine_triangles(const refinement *r) {
  ice_mesh *mesh = r->mesh;
  const ice_splitting job = {
      (const ice_global *)mesh->triangles, r->edges.of_side, mesh->nodes.total,
      ice_system_array(r->builder, 4 * mesh->faces.count, sizeof *mesh->triangles)};
  ICE_EACH(r->builder, split_triangle, &job, (ice_local)mesh->faces.count);
  mesh->triangles = deliver_children(r, job.triangles, job.children, sizeof *mesh->triangles);
}

static void refine_boundary(const refinement *r, ice_boundary *boundary) {
  ice_global *edge = ice_edges_of_boundary(r->builder, r->mesh, &r->edges, boundary);
  ice_global(*halves)[2] = ice_alloc(2 * boundary->count, sizeof *halves);
  for (int64_t i = 0; i < boundary->count; i++) {
    halves[2 * i][0] = boundary->edges[i][0];
    halves[2 * i][1] = halves[2 * i + 1][0] = r->mesh->nodes.total + edge[i];
    halves[2 * i + 1][1] = boundary->edges[i][1];
  }
  free(edge);
  free(boundary->edges);
  boundary->edges = halves;
  boundary->count *= 2;
}

static ice_midpoint_rule rule_for(ice_field_id id, const ice_mesh *mesh,
                                  const ice_physics *physics) {
  switch (id) {
  case ICE_FIELD_ICE_LEVELSET:
    return mesh->front_is_sharp ? ICE_MIDPOINT_SHARP_LEVELSET : ICE_MIDPOINT_LEVELSET;
  case ICE_FIELD_FIXED_VX: return ICE_MIDPOINT_FIXED_X;
  case ICE_FIELD_FIXED_VY: return ICE_MIDPOINT_FIXED_Y;
  case ICE_FIELD_FIXED_THICKNESS: return ICE_MIDPOINT_FIXED_THICKNESS;
  default: return ice_interpolates_root(physics, id) ? ICE_MIDPOINT_BY_ROOT : ICE_MIDPOINT_LINEAR;
  }
}

static void refine_field(refinement *r, ice_field *field, ice_midpoint_rule rule) {
  if (!field->values) return;
  field->values = field->location == ICE_AT_NODES ? refine_node_values(r, field->values, rule)
                                                  : refine_face_values(r, field->values);
}

static void refine_once(const ice_system *builder, ice_mesh *mesh, const ice_physics *physics,
                        bool is_last) {
  const ice_comm *comm = mesh->comm;
  refinement r = {builder, mesh, .is_alone = comm->size == 1, .is_last = is_last};
  uint8_t *face_marks = mark_faces(&r);
  r.edges = ice_edges_create(builder, mesh, face_marks);
  ice_system_release(builder, face_marks);
  r.high_ends = ice_selection_create(comm, mesh->nodes, r.edges.high, r.edges.count);
  r.nodes = ice_slab_of(mesh->nodes.total + r.edges.total, comm->rank, comm->size);
  r.faces = ice_slab_of(4 * mesh->faces.total, comm->rank, comm->size);

  refine_triangles(&r);
  mesh->x = refine_node_values(&r, mesh->x, ICE_MIDPOINT_LINEAR);
  mesh->y = refine_node_values(&r, mesh->y, ICE_MIDPOINT_LINEAR);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    refine_field(&r, &mesh->fields[id], rule_for(id, mesh, physics));
    refine_field(&r, &mesh->originals[id], rule_for(id, mesh, physics));
  }
  for (int i = 0; i < mesh->n_boundaries; i++) refine_boundary(&r, &mesh->boundaries[i]);
  ice_selection_free(&r.high_ends);
  ice_edges_release(builder, &r.edges);
  mesh->nodes = r.nodes;
  mesh->faces = r.faces;
}

static void send_field(const ice_system *builder, const ice_mesh *mesh, ice_field *field) {
  if (field->values)
    field->values = ice_builder_send(
        builder, field->values, ice_mesh_slab(mesh, field->location).count, sizeof *field->values);
}

void ice_mesh_refine(const ice_system *builder, ice_mesh *mesh, const ice_physics *physics,
                     int64_t levels) {
  if (levels == 0) return;
  /* If the host runs out of memory meanwhile, the caller must find no GPU's array in its mesh. */
  ice_mesh moved = *mesh;
  *mesh = (ice_mesh){.comm = moved.comm};
  moved.x = ice_builder_send(builder, moved.x, moved.nodes.count, sizeof *moved.x);
  moved.y = ice_builder_send(builder, moved.y, moved.nodes.count, sizeof *moved.y);
  moved.triangles =
      ice_builder_send(builder, moved.triangles, moved.faces.count, sizeof *moved.triangles);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    send_field(builder, &moved, &moved.fields[id]);
    send_field(builder, &moved, &moved.originals[id]);
  }
  for (int64_t level = 1; level <= levels; level++)
    refine_once(builder, &moved, physics, level == levels);
  *mesh = moved;
}
