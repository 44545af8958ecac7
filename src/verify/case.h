/* A problem whose answer is known, and the irregular meshes that it is solved on. */
#ifndef ICE_VERIFY_CASE_H
#define ICE_VERIFY_CASE_H

#include "setup/problem.h"

/* What the finest mesh of a case with a moving front must reach. */
typedef struct {
  double distance;  /* from the exact front, as a root mean square [m] */
  double order;     /* of that distance; if 0, the case has no such front */
  double thickness; /* its relative error */
} ice_front_limits;

/* The deck describes the coarsest mesh, as a rectangle that is then turned. So its expressions use
 * the coordinates `s`, along the rectangle, and `across` in place of x and y. They define the
 * exact velocity as `u` and `v` in that frame, and may use it as `exact_vx` and `exact_vy`.
 * The level set of a moving front is its exact distance after `age` years. Where ice shears, `u` is
 * the mean if `level` is 0, and that of the surface or the base if it is 1 or 2. */
typedef struct {
  const char *name;
  const char *deck;
  double grading;    /* if not 0, cells grow by this factor from the west side to the east */
  double slab;       /* if not 0, the ice starts this thick [m], and only the first mesh is run */
  bool of_thickness; /* whether that is what is measured, and not the velocity */
  bool ages;         /* whether the exact thickness depends on `age` too */
  double exact_to;   /* if not 0, all three levels must be this near on any mesh; only one is run */
  double order, error; /* if not 0, what must be reached where the answer is not smooth */
  ice_front_limits front;
} ice_case;

/* Ends with an entry without a name. */
extern const ice_case ice_cases[];

static inline bool ice_case_has_front(const ice_case *c) { return c->front.order > 0; }

const ice_case *ice_case_named(const char *name); /* or NULL */

/* Collective. As ice_problem_open(), with the spacing halved `level` times, and again for each
 * mesh.refine. Of the request, only the settings are read. */
ice_status ice_case_open(const ice_case *c, int level, const ice_comm *comm, ice_request request,
                         ice_problem *problem, ice_error *err);

/* Collective. Likewise, with another value for `age` or `level`. */
ice_status ice_case_open_at(const ice_case *c, const char *name, double value, const ice_comm *comm,
                            ice_request request, ice_problem *problem, ice_error *err);

/* An expression of a case's deck at a point [m], in the bare unit; or a number, in SI. */
double ice_case_value(const ice_source *source, double x, double y);

/* Collective. Makes the mesh and its fields. The first guess is the exact velocity. */
ice_status ice_case_load(const ice_case *c, ice_problem *problem, ice_error *err);

#endif
