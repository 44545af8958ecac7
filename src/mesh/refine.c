#include "mesh/refine.h"

#include "base/memory.h"
#include "comm/slab.h"
#include "mesh/edges.h"
#include "physics/friction.h"

#include <string.h>

/* What a triangle tells its edges. */
enum {
  EXISTS = 1,
  HAS_ICE = 2,
  WHOLLY_FIXED_X = 4,
  WHOLLY_FIXED_Y = 8,
  WHOLLY_FIXED_THICKNESS = 16
};

typedef enum {
  LINEAR,
  BY_ROOT,
  LEVELSET,
  SHARP_LEVELSET,
  FIXED_X,
  FIXED_Y,
  FIXED_THICKNESS
} midpoint_rule;

typedef struct {
  const ice_mesh *coarse;
  ice_mesh fine;
  ice_edges edges;
  ice_selection high_ends;
} refinement;

static bool is_fixed(const ice_field *fixed, ice_global node) {
  return fixed->location != ICE_ABSENT && !isnan(ice_field_at(fixed, node));
}

static uint8_t *mark_faces(const ice_mesh *mesh) {
  uint8_t *of_node = ice_alloc(mesh->nodes.count, 1);
#pragma omp parallel for
  for (ice_global v = 0; v < mesh->nodes.count; v++)
    of_node[v] =
        EXISTS | (ice_node_is_within_front(mesh->fields, v) ? HAS_ICE : 0) |
        (is_fixed(&mesh->fields[ICE_FIELD_FIXED_VX], v) ? WHOLLY_FIXED_X : 0) |
        (is_fixed(&mesh->fields[ICE_FIELD_FIXED_VY], v) ? WHOLLY_FIXED_Y : 0) |
        (is_fixed(&mesh->fields[ICE_FIELD_FIXED_THICKNESS], v) ? WHOLLY_FIXED_THICKNESS : 0);
  uint8_t(*of_corner)[3] = ice_mesh_at_corners(mesh, of_node, 1);
  free(of_node);

  uint8_t *of_face = ice_alloc(mesh->faces.count, 1);
#pragma omp parallel for
  for (ice_global f = 0; f < mesh->faces.count; f++) {
    const uint8_t *c = of_corner[f];
    of_face[f] = (c[0] & c[1] & c[2]) | ((c[0] | c[1] | c[2]) & HAS_ICE);
  }
  free(of_corner);
  return of_face;
}

/* An edge that joins two fixed vertices across the interior must not pin the ice between them. */
static bool stays_fixed(ice_edge_marks marks, int wholly_fixed) {
  const bool on_mesh_edge = !(marks.on_two & EXISTS);
  const bool on_ice_edge = (marks.on_any & HAS_ICE) && !(marks.on_two & HAS_ICE);
  return on_mesh_edge || on_ice_edge || (marks.on_any & wholly_fixed);
}

static double midpoint_value(midpoint_rule rule, double a, double b, ice_edge_marks marks) {
  const double mean = 0.5 * (a + b);
  switch (rule) {
  case BY_ROOT: return a == b ? a : 0.5 * (mean + sqrt(a * b));
  case LEVELSET: /* an edge that joins two front vertices through ice must not open a hole */
    if (a >= 0 && b >= 0 && (marks.on_two & HAS_ICE)) return mean > 0 ? -mean : -1;
    return mean;
  case SHARP_LEVELSET: return a == 0 && b == 0 && (marks.on_two & HAS_ICE) ? -1 : mean;
  case FIXED_X: return stays_fixed(marks, WHOLLY_FIXED_X) ? mean : NAN;
  case FIXED_Y: return stays_fixed(marks, WHOLLY_FIXED_Y) ? mean : NAN;
  case FIXED_THICKNESS: return stays_fixed(marks, WHOLLY_FIXED_THICKNESS) ? mean : NAN;
  default: return mean;
  }
}

/* A rank that is alone has both ends of every edge, and the midpoints' own places, at hand. */
static void refine_node_values(refinement *r, const double *coarse, midpoint_rule rule,
                               double *fine) {
  const ice_slab old = r->coarse->nodes;
  const ice_edges *edges = &r->edges;
  const bool alone = r->fine.comm->size == 1;
  double *middle =
      alone ? fine + old.total : ice_selection_read(&r->high_ends, coarse, sizeof *coarse);
#pragma omp parallel for
  for (ice_local e = 0; e < edges->count; e++) {
    const double high = alone ? coarse[edges->high[e]] : middle[e];
    middle[e] = midpoint_value(rule, coarse[edges->low[e]], high, edges->marks[e]);
  }
  ice_slab_fill(r->fine.comm, r->fine.nodes, fine, 0, coarse, old.count, sizeof *fine);
  if (alone) return;
  ice_slab_fill(r->fine.comm, r->fine.nodes, fine, old.total, middle, edges->count, sizeof *fine);
  free(middle);
}

/* Where to put the values of the children of this rank's triangles. Then call deliver_children():
 * on several ranks, the children don't quite make up this rank's slab of the fine mesh. */
static void *children_buffer(const refinement *r, void *fine, size_t size) {
  return r->fine.comm->size == 1 ? fine : ice_alloc(4 * r->coarse->faces.count, size);
}

static void deliver_children(const refinement *r, void *children, void *fine, size_t size) {
  if (children == fine) return;
  ice_slab_fill(r->fine.comm, r->fine.faces, fine, 0, children, 4 * r->coarse->faces.count, size);
  free(children);
}

static void refine_face_values(const refinement *r, const double *coarse, double *fine) {
  double *children = children_buffer(r, fine, sizeof *fine);
#pragma omp parallel for
  for (ice_global f = 0; f < 4 * r->coarse->faces.count; f++) children[f] = coarse[f / 4];
  deliver_children(r, children, fine, sizeof *fine);
}

static void refine_triangles(refinement *r) {
  ice_global(*children)[3] = children_buffer(r, r->fine.triangles, sizeof *children);
#pragma omp parallel for
  for (ice_global f = 0; f < r->coarse->faces.count; f++) {
    ice_global opposite[3];
    for (int i = 0; i < 3; i++) opposite[i] = r->coarse->nodes.total + r->edges.of_side[f][i];
    for (int i = 0; i < 3; i++) {
      children[4 * f + i][0] = r->coarse->triangles[f][i];
      children[4 * f + i][1] = opposite[(i + 2) % 3];
      children[4 * f + i][2] = opposite[(i + 1) % 3];
      children[4 * f + 3][i] = opposite[i];
    }
  }
  deliver_children(r, children, r->fine.triangles, sizeof *children);
}

static void refine_boundary(refinement *r, const ice_boundary *coarse) {
  ice_global *edge = ice_alloc(coarse->count, sizeof *edge);
  for (int64_t i = 0; i < coarse->count; i++)
    edge[i] = ice_edge_between(&r->edges, r->coarse, coarse->edges[i][0], coarse->edges[i][1]);
  ice_comm_max(r->fine.comm, edge, coarse->count);

  ice_boundary *fine = ice_mesh_add_boundary(&r->fine, coarse->name, 2 * coarse->count);
  for (int64_t i = 0; i < coarse->count; i++) {
    fine->edges[2 * i][0] = coarse->edges[i][0];
    fine->edges[2 * i][1] = fine->edges[2 * i + 1][0] = r->coarse->nodes.total + edge[i];
    fine->edges[2 * i + 1][1] = coarse->edges[i][1];
  }
  free(edge);
}

static midpoint_rule rule_for(ice_field_id id, const ice_mesh *mesh, const ice_physics *physics) {
  switch (id) {
  case ICE_FIELD_ICE_LEVELSET: return mesh->front_is_sharp ? SHARP_LEVELSET : LEVELSET;
  case ICE_FIELD_FIXED_VX: return FIXED_X;
  case ICE_FIELD_FIXED_VY: return FIXED_Y;
  case ICE_FIELD_FIXED_THICKNESS: return FIXED_THICKNESS;
  default: return ice_interpolates_root(physics, id) ? BY_ROOT : LINEAR;
  }
}

static ice_field refined_field(refinement *r, const ice_field *coarse, midpoint_rule rule) {
  if (!coarse->values) return *coarse;
  double *values = ice_alloc(ice_mesh_slab(&r->fine, coarse->location).count, sizeof *values);
  if (coarse->location == ICE_AT_NODES)
    refine_node_values(r, coarse->values, rule, values);
  else
    refine_face_values(r, coarse->values, values);
  return (ice_field){.location = coarse->location, .values = values};
}

void ice_mesh_refine(ice_mesh *mesh, const ice_physics *physics) {
  uint8_t *face_marks = mark_faces(mesh);
  refinement r = {.coarse = mesh, .edges = ice_edges_create(mesh, face_marks)};
  free(face_marks);
  r.high_ends = ice_selection_create(mesh->comm, mesh->nodes, r.edges.high, r.edges.count);
  ice_mesh_create(&r.fine, mesh->comm, mesh->nodes.total + r.edges.total, 4 * mesh->faces.total);

  refine_triangles(&r);
  refine_node_values(&r, mesh->x, LINEAR, r.fine.x);
  refine_node_values(&r, mesh->y, LINEAR, r.fine.y);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    r.fine.fields[id] = refined_field(&r, &mesh->fields[id], rule_for(id, mesh, physics));
    r.fine.originals[id] = refined_field(&r, &mesh->originals[id], rule_for(id, mesh, physics));
  }
  memcpy(r.fine.derived, mesh->derived, sizeof mesh->derived);
  for (int i = 0; i < mesh->n_boundaries; i++) refine_boundary(&r, &mesh->boundaries[i]);

  ice_selection_free(&r.high_ends);
  ice_edges_free(&r.edges);
  r.fine.time = mesh->time;
  r.fine.front_is_sharp = mesh->front_is_sharp;
  r.fine.projection = mesh->projection;
  mesh->projection = (ice_attributes){0};
  r.fine.mask = mesh->mask;
  mesh->mask = NULL;
  ice_mesh_free(mesh);
  *mesh = r.fine;
}
