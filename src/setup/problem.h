/* From what the user names to a mesh with every field that the equations read. All collective. */
#ifndef ICE_SETUP_PROBLEM_H
#define ICE_SETUP_PROBLEM_H

#include "deck/deck.h"
#include "mesh/mesh.h"

/* Of the refined mesh. Doubles, because a slip in a deck can ask for more than an integer holds. */
typedef struct {
  double nodes, faces;
  int node_fields, face_fields; /* at most so many will be arrays */
} ice_problem_size;

typedef struct ice_series_table ice_series_table;

/* A mesh that the calling program holds, in place of a mesh file. */
typedef struct {
  ice_mesh mesh;
  bool has_deck_units[ICE_FIELDS]; /* and not SI: the length of a year is known only later */
} ice_given_mesh;

typedef struct {
  const ice_comm *comm;
  ice_deck deck;
  ice_problem_size size; /* an estimate, made before the mesh is loaded */
  ice_mesh mesh;
  ice_series_table *series;    /* see series.h */
  const ice_given_mesh *given; /* until the mesh has been loaded */
  bool keeps_forcing, is_driven;
  const char *restart;
  const char *outdated; /* a derived field that an edit of the mesh file left behind, or NULL */
  double stored_year, first_stored_year; /* of the last and first states in the mesh file, or 0 */
  bool was_forced[ICE_FIELDS]; /* whether each changed in the run that wrote the mesh file */
  int64_t start_step;          /* of start_from */
} ice_problem;

/* What a command line or a calling program says of a problem. */
typedef struct {
  const char *input;       /* a deck or a mesh file; NULL if the sets say everything */
  const char *text;        /* if not NULL, the deck itself, and `input` is only its name */
  const char *const *sets; /* "KEY=VALUE" */
  int n_sets;
  bool keeps_forcing;          /* of an ISSM model, even without a time.end */
  const char *restart;         /* the checkpoint that a run goes on from, or NULL */
  const ice_given_mesh *given; /* or NULL */
  bool is_driven;              /* by a program, which may let time run though the deck does not */
} ice_request;

/* Settles the deck and the size, and loads nothing large. Free the problem even if this fails. */
ice_status ice_problem_open(ice_problem *problem, const ice_comm *comm, ice_request request,
                            ice_error *err);

/* Reads or makes the mesh, with the fields that come from files, and refines it. */
ice_status ice_problem_load_mesh(ice_problem *problem, ice_error *err);

/* Works out the remaining fields on that mesh, and checks that none is missing. */
ice_status ice_problem_load_fields(ice_problem *problem, ice_error *err);

void ice_problem_free(ice_problem *problem);

#endif
