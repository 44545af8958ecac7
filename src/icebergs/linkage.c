#include "icebergs/linkage.h"

#include "base/sort.h"
#include "base/union_find.h"

#include <math.h>
#include <string.h>

/* A restraint that is less new than this is rounding, as between two parallel walls. */
static const double LEAST_NOVELTY = 1e-6;

/* The work on a cluster goes with the cube of its bodies. One with more is given up as loose. */
enum { LARGEST_CLUSTER = 100 };

static const ice_vec2 both_axes[2] = {{1, 0}, {0, 1}};

/* Takes from a row what lies in the span of an orthonormal basis, and returns the length left.
 * The second pass removes the rounding of the first. */
static double project_out(double *row, const double *basis, int rank, int length) {
  for (int k = 0; k < 2 * rank; k++) {
    const double *vector = basis + (int64_t)(k % rank) * length;
    double product = 0;
    for (int i = 0; i < length; i++) product += row[i] * vector[i];
    for (int i = 0; i < length; i++) row[i] -= product * vector[i];
  }
  double squared = 0;
  for (int i = 0; i < length; i++) squared += row[i] * row[i];
  return sqrt(squared);
}

/* Overwrites the row, and returns the new rank. */
static int extend(double *basis, int rank, double *row, int length) {
  const double left = rank < length ? project_out(row, basis, rank, length) : 0;
  if (left < LEAST_NOVELTY) return rank;
  for (int i = 0; i < length; i++) basis[(int64_t)rank * length + i] = row[i] / left;
  return rank + 1;
}

ice_restraint ice_restraint_at(const ice_rigid_body *body, ice_vec2 at, ice_vec2 direction) {
  const double arm = (at.x - body->centre.x) * direction.y - (at.y - body->centre.y) * direction.x;
  return (ice_restraint){{direction.x, direction.y, arm / body->size}};
}

double ice_restraint_novelty(const ice_rigid_body *body, ice_restraint restraint) {
  return project_out(restraint.weight, (const double *)body->restraints, body->n_restraints, 3);
}

void ice_restraint_add(ice_rigid_body *body, ice_restraint restraint) {
  body->n_restraints = extend((double *)body->restraints, body->n_restraints, restraint.weight, 3);
  if (body->n_restraints == 3) body->state = ICE_BODY_HELD;
}

void ice_rigid_body_pin(ice_rigid_body *body, ice_vec2 at) {
  for (int i = 0; i < 2 && !body->state; i++)
    ice_restraint_add(body, ice_restraint_at(body, at, both_axes[i]));
}

/* A hinge on a body that is held pins the other, which may come to be held in its turn. */
static void spread_holds(ice_rigid_body *bodies, const ice_hinge *hinges, ice_local n_hinges) {
  for (bool spreading = true; spreading;) {
    spreading = false;
    for (const ice_hinge *hinge = hinges; hinge < hinges + n_hinges; hinge++)
      for (int end = 0; end < 2; end++) {
        ice_rigid_body *body = &bodies[hinge->body[end]];
        if (body->state || bodies[hinge->body[1 - end]].state != ICE_BODY_HELD) continue;
        ice_rigid_body_pin(body, hinge->at);
        spreading |= body->state == ICE_BODY_HELD;
      }
  }
}

/* Unsettled bodies that are hinged together. They may hold each other, as the halves of an arch
 * do, so their motions are considered as one vector. */
typedef struct {
  ice_rigid_body *bodies;
  const ice_hinge *hinges;
  const ice_local *members, *joints; /* ascending indices into those two */
  int n_members, n_joints;
} cluster;

static bool is_open(const ice_rigid_body *bodies, const ice_hinge *hinge) {
  return !bodies[hinge->body[0]].state && !bodies[hinge->body[1]].state;
}

static void hinge_row(const cluster *c, const ice_hinge *hinge, ice_vec2 direction, double *row) {
  for (int m = 0; m < c->n_members; m++) {
    const int sign = (c->members[m] == hinge->body[0]) - (c->members[m] == hinge->body[1]);
    const ice_restraint own = ice_restraint_at(&c->bodies[c->members[m]], hinge->at, direction);
    for (int i = 0; i < 3; i++) row[3 * m + i] = sign * own.weight[i];
  }
}

/* Finds a basis of all that restrains the cluster, and returns its rank. */
static int span_restraints(const cluster *c, double *basis, double *row) {
  const int length = 3 * c->n_members;
  int rank = 0;
  for (int m = 0; m < c->n_members; m++) {
    const ice_rigid_body *body = &c->bodies[c->members[m]];
    for (int k = 0; k < body->n_restraints; k++) {
      memset(row, 0, length * sizeof *row);
      memcpy(row + 3 * (size_t)m, body->restraints[k].weight, sizeof body->restraints[k].weight);
      rank = extend(basis, rank, row, length);
    }
  }
  for (int j = 0; j < c->n_joints; j++)
    for (int i = 0; i < 2 && is_open(c->bodies, &c->hinges[c->joints[j]]); i++) {
      hinge_row(c, &c->hinges[c->joints[j]], both_axes[i], row);
      rank = extend(basis, rank, row, length);
    }
  return rank;
}

/* A body can move unless the restraints imply that each of its three motions vanishes. */
static bool shed_moving_bodies(const cluster *c) {
  const int length = 3 * c->n_members;
  double *basis = ice_alloc((int64_t)length * length, sizeof *basis);
  double *row = ice_alloc(length, sizeof *row);
  const int rank = span_restraints(c, basis, row);
  bool shed = false;
  for (int motion = 0; motion < length; motion++) {
    ice_rigid_body *body = &c->bodies[c->members[motion / 3]];
    memset(row, 0, length * sizeof *row);
    row[motion] = 1;
    if (body->state || project_out(row, basis, rank, length) < LEAST_NOVELTY) continue;
    body->state = ICE_BODY_LOOSE;
    shed = true;
  }
  free(row);
  free(basis);
  return shed;
}

static void settle_cluster(const cluster *c) {
  const bool is_tractable = c->n_members <= LARGEST_CLUSTER;
  while (is_tractable && shed_moving_bodies(c)) {
  } /* one that went may have braced another */
  for (int m = 0; m < c->n_members; m++) {
    ice_rigid_body *body = &c->bodies[c->members[m]];
    if (!body->state) body->state = is_tractable ? ICE_BODY_HELD : ICE_BODY_LOOSE;
  }
}

static int compare_hinges(const void *first, const void *second) {
  const ice_hinge *a = first, *b = second;
  if (a->vertex != b->vertex) return a->vertex < b->vertex ? -1 : 1;
  return a->body[0] != b->body[0] ? a->body[0] - b->body[0] : a->body[1] - b->body[1];
}

void ice_linkage_settle(ice_rigid_body *bodies, ice_local n_bodies, ice_hinge *hinges,
                        ice_local n_hinges) {
  qsort(hinges, n_hinges, sizeof *hinges, compare_hinges);
  spread_holds(bodies, hinges, n_hinges);

  ice_local *parent = ice_union_find_create(n_bodies);
  for (const ice_hinge *hinge = hinges; hinge < hinges + n_hinges; hinge++)
    if (is_open(bodies, hinge)) ice_union_find_join(parent, hinge->body[0], hinge->body[1]);
  ice_local *of_body = ice_alloc(n_bodies, sizeof *of_body);
  ice_local *of_hinge = ice_alloc(n_hinges, sizeof *of_hinge);
  for (ice_local b = 0; b < n_bodies; b++)
    of_body[b] = bodies[b].state ? n_bodies : ice_union_find_root(parent, b);
  for (ice_local h = 0; h < n_hinges; h++)
    of_hinge[h] = is_open(bodies, &hinges[h]) ? of_body[hinges[h].body[0]] : n_bodies;
  ice_groups members = ice_groups_make(of_body, n_bodies, n_bodies);
  ice_groups joints = ice_groups_make(of_hinge, n_hinges, n_bodies);

  size_t shortage = 0;
#pragma omp parallel for schedule(dynamic, 64)
  for (ice_local root = 0; root < n_bodies; root++) {
    if (of_body[root] != root) continue;
    cluster linked = {bodies,
                      hinges,
                      members.member + members.start[root],
                      joints.member + joints.start[root],
                      members.start[root + 1] - members.start[root],
                      joints.start[root + 1] - joints.start[root]};
    ICE_NOTING_SHORTAGE(&shortage, settle_cluster(&linked));
  }
  if (shortage) ice_memory_run_out(shortage);
  ice_groups_free(&joints);
  ice_groups_free(&members);
  free(of_hinge);
  free(of_body);
  free(parent);
}
