/* What kind of front a problem has, where its deck leaves that to `auto`. */
#ifndef ICE_SETUP_FRONT_RULES_H
#define ICE_SETUP_FRONT_RULES_H

#include "deck/deck.h"
#include "mesh/mesh.h"

typedef struct {
  bool as_issm;      /* see ice_sheet */
  bool is_given;     /* by a level set that no run has made */
  bool follows_time; /* by the expression of that */
  bool moves;
  bool cuts_triangles;
  bool has_rate, has_criteria; /* of calving, in a run in time whose front moves */
} ice_front_rules;

extern const ice_location ICE_NONE_SET[ICE_FIELDS];

/* `set_at` has the location of each field that a calling program has set. */
ice_front_rules ice_front_rules_of(const ice_deck *deck, const ice_mesh *mesh,
                                   const ice_location set_at[ICE_FIELDS]);

/* Collective. A level set with open sea inside it is no front yet, but the limit of one, as it is
 * for a run that starts from a front which has moved. So this makes it the calving mask too, unless
 * the deck says more, or it also limits ice on land. */
void ice_front_take_as_limit(const ice_deck *deck, ice_mesh *mesh, bool has_moved);

/* Collective. Refuses calving that the run would ignore, or that makes no sense. */
ice_status ice_front_check(const ice_deck *deck, const ice_mesh *mesh, ice_error *err);

#endif
