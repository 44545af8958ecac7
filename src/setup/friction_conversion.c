/* Each triangle keeps the power that its drag takes from the flow. Matching the stress at the
 * vertices instead changes the velocity ten times as much, as drag acts between them. */
#include "setup/friction_conversion.h"

#include "base/log.h"
#include "base/memory.h"
#include "physics/shear.h"
#include "setup/geometry.h"

#include <stdlib.h>

static bool drag_reads(const ice_physics *physics, ice_field_id id) {
  const bool is_of_column =
      ice_field_is_of_shear(id) || id == ICE_FIELD_GLEN_HARDNESS || id == ICE_FIELD_GLEN_EXPONENT;
  return (ice_field_is_geometry(id) && id != ICE_FIELD_BED) || ice_field_is_of_friction(id) ||
         id == ICE_FIELD_VX || id == ICE_FIELD_VY || (is_of_column && ice_shears(physics));
}

/* This rank's faces, each with vertices of its own: those of face f are 3 f and the next two. */
static ice_glacier take_apart(const ice_problem *problem) {
  ice_glacier glacier = {.physics = problem->deck.physics};
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    if (!drag_reads(&glacier.physics, id)) continue;
    ice_field *field = &glacier.fields[id];
    *field = problem->mesh.fields[id];
    if (field->location == ICE_AT_NODES)
      field->values = ice_mesh_at_corners(&problem->mesh, field->values, sizeof(double));
  }
  return glacier;
}

static void free_apart(ice_glacier *glacier) {
  for (ice_field_id id = 0; id < ICE_FIELDS; id++)
    if (glacier->fields[id].location == ICE_AT_NODES) free(glacier->fields[id].values);
}

static ice_glacier thawed(ice_glacier glacier) {
  glacier.fields[ICE_FIELD_FROZEN] = (ice_field){0};
  return glacier;
}

/* How a triangle moves over its bed. */
typedef struct {
  ice_vec2 at[3]; /* the points of quadrature [m s^-1] */
  bool drags;     /* by its friction law, at any of them */
} sliding;

static sliding sliding_of(const ice_glacier *glacier, ice_element element, ice_shape shape) {
  const ice_corner_vectors u = {ice_glacier_corners(glacier, ICE_FIELD_VX, element),
                                ice_glacier_corners(glacier, ICE_FIELD_VY, element)};
  const bool is_on_bed =
      ice_greatest(ice_glacier_corners(glacier, ICE_FIELD_OCEAN_LEVELSET, element)) > 0 &&
      ice_greatest(ice_glacier_corners(glacier, ICE_FIELD_THICKNESS, element)) > 0;
  sliding base = {.drags = false};
  for (int q = 0; q < 3; q++) {
    const ice_bed_point bed = ice_bed_at(glacier, element, ice_quadrature_point(q), 1);
    base.at[q] = ice_vector_at(u, bed.point);
    base.drags |= is_on_bed && !ice_bed_is_frozen(bed);
    if (!is_on_bed || !ice_shears(&glacier->physics)) continue;
    const ice_columns columns = ice_columns_of(glacier, element, shape, u);
    const double share = ice_flow_of_column(&columns, bed).sliding;
    base.at[q] = (ice_vec2){share * base.at[q].x, share * base.at[q].y};
  }
  return base;
}

/* Where there is no drag to keep, the laws are matched for ice that may yet come to slide there. */
static ice_glacier suppose_sliding(ice_glacier glacier, ice_global n_faces) {
  const double thinnest = 100; /* [m] */
  double *thickness = ice_alloc(3 * n_faces, sizeof *thickness);
  for (ice_global i = 0; i < 3 * n_faces; i++)
    thickness[i] = fmax(ice_field_at(&glacier.fields[ICE_FIELD_THICKNESS], i), thinnest);
  glacier.fields[ICE_FIELD_THICKNESS] = (ice_field){ICE_AT_NODES, 0, thickness};
  glacier.physics.pressure_limit = fmax(glacier.physics.pressure_limit, 0.01);
  glacier.physics.speed_floor = 3e-6; /* 100 m/yr */
  return glacier;
}

typedef struct {
  double value, by_scale; /* [W m^-2], and its derivative by the field that scales the law */
} power;

static power power_of(const ice_glacier *glacier, ice_element element, sliding u) {
  const ice_field_id scale = ice_friction_scale(glacier->physics.friction_law);
  power sum = {0, 0};
  for (int q = 0; q < 3; q++) {
    const ice_bed_point bed = ice_bed_at(glacier, element, ice_quadrature_point(q), 1);
    const double speed = ice_floored_speed(u.at[q], glacier->physics.speed_floor);
    sum.value += speed * speed / 3 *
                 ice_drag_coefficient(ice_element_drag_law(glacier, element), ice_bed_drag(bed),
                                      speed * speed);
    sum.by_scale += speed / 3 * ice_bed_stress_by(bed, scale, speed);
  }
  return sum;
}

/* Sets `value`, which the glacier reads. Returns false if the law cannot bear so much. The power is
 * concave in that value, so Newton's steps from 0 never overshoot. */
static bool match(const ice_glacier *glacier, ice_element element, sliding u, double wanted,
                  double *value) {
  const double nearly_all = 0.95; /* of a Coulomb limit, which a law may only approach */
  *value = 1e100;
  const double target = fmin(wanted, nearly_all * power_of(glacier, element, u).value);
  *value = 0;
  for (int step = 0; step < 100; step++) {
    const power now = power_of(glacier, element, u);
    if (now.value >= (1 - 1e-12) * target || !(now.by_scale > 0)) break;
    *value += (target - now.value) / now.by_scale;
  }
  return target == wanted;
}

/* Gives the grounded area, and how much of that is too weak [m^2]. */
static void convert_faces(const ice_mesh *mesh, const ice_glacier *from, const ice_glacier *to,
                          double *values, int64_t areas[2]) {
  const ice_glacier laws[] = {thawed(*from), thawed(*to)};
  ice_glacier supposed[] = {suppose_sliding(laws[0], mesh->faces.count),
                            suppose_sliding(laws[1], mesh->faces.count)};
  ice_corners *x = ice_mesh_at_corners(mesh, mesh->x, sizeof(double));
  ice_corners *y = ice_mesh_at_corners(mesh, mesh->y, sizeof(double));
  int64_t grounded = 0, weak = 0;
#pragma omp parallel for reduction(+ : grounded, weak)
  for (ice_local f = 0; f < mesh->faces.count; f++) {
    const ice_element element = {f, {3 * f, 3 * f + 1, 3 * f + 2}};
    const ice_shape shape = ice_triangle_shape((ice_corner_vectors){x[f], y[f]});
    const sliding u = sliding_of(from, element, shape);
    const bool is_borne =
        u.drags && match(&laws[1], element, u, power_of(&laws[0], element, u).value, &values[f]);
    if (!u.drags || values[f] == 0)
      match(&supposed[1], element, u, power_of(&supposed[0], element, u).value, &values[f]);
    const int64_t area = u.drags ? (int64_t)ceil(shape.twice_area / 2) : 0;
    grounded += area;
    weak += is_borne ? 0 : area;
  }
  for (int i = 0; i < 2; i++) ice_field_free(&supposed[i].fields[ICE_FIELD_THICKNESS]);
  free(x);
  free(y);
  areas[0] = grounded, areas[1] = weak;
}

ice_status ice_friction_convert(ice_problem *problem, const ice_problem *stored, ice_error *err) {
  const ice_deck *deck = &problem->deck;
  ice_mesh *mesh = &problem->mesh;
  const ice_field_id id = ice_friction_scale(deck->physics.friction_law);
  const ice_field *old = stored->mesh.fields;
  const ice_range vx = ice_mesh_range(mesh, &old[ICE_FIELD_VX]);
  const ice_range vy = ice_mesh_range(mesh, &old[ICE_FIELD_VY]);
  if (!old[ice_friction_scale(stored->deck.physics.friction_law)].location ||
      !(vx.least < 0 || vx.most > 0 || vy.least < 0 || vy.most > 0))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: %s is auto, but %s lacks a friction or a velocity to take it from; solve "
                    "that first, and make its result the mesh",
                    deck->path, ice_field_table[id].key, deck->mesh.file);
  double *values = ice_mesh_new_field(mesh, id, ICE_AT_FACES);
  ice_glacier from = take_apart(stored), to = take_apart(problem);
  int64_t areas[2];
  convert_faces(mesh, &from, &to, values, areas);
  free_apart(&from);
  free_apart(&to);
  ice_comm_sum(mesh->comm, areas, ICE_COUNT(areas));
  if (areas[1])
    ice_warn(mesh->comm->log,
             "%s: on %.3g km2, or %.3g%% of the bed, this friction.law cannot bear the drag of %s, "
             "so the ice will flow faster; add an inversion to make up for that",
             deck->path, 1e-6 * (double)areas[1], 100 * (double)areas[1] / (double)areas[0],
             deck->mesh.file);
  return ICE_OK;
}
