/* Which of some rigid bodies in a plane can move, given what restrains them and where they are
 * hinged to each other. Nothing here is collective. */
#ifndef ICE_ICEBERGS_LINKAGE_H
#define ICE_ICEBERGS_LINKAGE_H

#include "base/types.h"

/* A body's motion is three numbers: the velocity of its centre, and its rate of turning times its
 * size. A restraint is a sum of them that has to vanish; these are its weights. */
typedef struct {
  double weight[3];
} ice_restraint;

typedef struct {
  ice_vec2 centre; /* [m] */
  double size;     /* [m] */
  enum { ICE_BODY_UNSETTLED, ICE_BODY_HELD, ICE_BODY_LOOSE } state;
  ice_restraint restraints[3]; /* orthonormal */
  int n_restraints;
} ice_rigid_body;

typedef struct {
  ice_vec2 at;
  ice_local body[2];
  ice_global vertex;
} ice_hinge;

/* That the body's point `at` does not move along a unit vector. */
ice_restraint ice_restraint_at(const ice_rigid_body *body, ice_vec2 at, ice_vec2 direction);

/* How far a restraint is from following from those that the body has; near 1 if it is all new. */
double ice_restraint_novelty(const ice_rigid_body *body, ice_restraint restraint);

/* Does nothing if it follows from the others. The third makes the body held. */
void ice_restraint_add(ice_rigid_body *body, ice_restraint restraint);

/* Adds the two restraints of a point that cannot move, unless the body is settled. */
void ice_rigid_body_pin(ice_rigid_body *body, ice_vec2 at);

/* Leaves every body held or loose, such that the held ones stay so once the loose ones are gone.
 * The hinges are sorted, so their order makes no difference. */
void ice_linkage_settle(ice_rigid_body *bodies, ice_local n_bodies, ice_hinge *hinges,
                        ice_local n_hinges);

#endif
