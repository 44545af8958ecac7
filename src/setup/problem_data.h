/* What a problem holds. setup/problem.h makes one, in steps that each see only this. */
#ifndef ICE_SETUP_PROBLEM_DATA_H
#define ICE_SETUP_PROBLEM_DATA_H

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
  bool is_stored[ICE_FIELDS];  /* read for each node or face of the mesh, and not from a raster */
  bool is_defined[ICE_FIELDS]; /* by its expression, before the mesh was refined */
  bool is_fitted[ICE_FIELDS];  /* by an inversion */
  bool holds_land_margin;      /* by default: see land_margin.h */
  int64_t start_step;          /* of start_from */

  /* See first_release.h. */
  bool is_of_first_release;     /* version 0.1.0 began the run that it goes on with */
  bool ignores_edges;           /* it is loaded as then, only for its fingerprint */
  uint64_t adopted_fingerprint; /* which stands in for its own; or 0 */
} ice_problem;

#endif
