/* From what the user names to a mesh with every field that the equations read. All collective. */
#ifndef ICE_SETUP_PROBLEM_H
#define ICE_SETUP_PROBLEM_H

#include "partition/builder.h"
#include "setup/problem_data.h"

/* What a command line or a calling program says of a problem. */
typedef struct {
  const char *input;       /* a deck or a mesh file; NULL if the sets say everything */
  const char *text;        /* if not NULL, the deck itself, and `input` is only its name */
  const char *const *sets; /* "KEY=VALUE" */
  int n_sets;
  bool keeps_forcing;          /* of an ISSM model, even without a time.end */
  const char *restart;         /* the checkpoint that a run goes on from, or NULL */
  const ice_given_mesh *given; /* or NULL */
  const ice_deck *earlier;     /* of the same input, whose file need not be read again; or NULL */
  bool is_driven;              /* by a program, which may let time run though the deck does not */
  const ice_row *row;          /* of the member of an ensemble that is meant; or NULL */
} ice_request;

/* Only reads the deck and the sets, which may be those of a whole ensemble. It needs problem->comm.
 */
ice_status ice_problem_start_deck(ice_problem *problem, ice_request request, ice_error *err);

/* Settles the deck and the size, and loads nothing large. Free the problem even if this fails. */
ice_status ice_problem_open(ice_problem *problem, const ice_comm *comm, ice_request request,
                            ice_error *err);

/* Reads or makes the mesh, with the fields that come from files, and refines it. */
ice_status ice_problem_load_mesh(ice_problem *problem, ice_error *err);

/* Works out the remaining fields on that mesh, and checks that none is missing. */
ice_status ice_problem_load_fields(ice_problem *problem, ice_error *err);

/* Those two in three steps, with a builder that on several ranks must be the host. The first only
 * reads or makes the mesh, and the second checks and refines it. */
ice_status ice_problem_read_mesh(ice_problem *problem, ice_error *err);
ice_status ice_problem_refine_mesh(ice_problem *problem, const ice_system *builder, ice_error *err);
ice_status ice_problem_define_fields(ice_problem *problem, const ice_system *builder,
                                     ice_error *err);

void ice_problem_free(ice_problem *problem);

#endif
