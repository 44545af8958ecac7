/* What the readers of all mesh formats share. A reader expects a header or mesh that is zeroed;
 * after a failure its caller frees whatever it has put there. */
#ifndef ICE_IO_COMMON_READER_H
#define ICE_IO_COMMON_READER_H

#include "base/series.h"
#include "mesh/forced.h"
#include "mesh/mesh.h"

#include <limits.h>

/* What can be known of a mesh file without loading its arrays. */
typedef struct {
  ice_global n_nodes, n_faces;
  int n_node_fields, n_face_fields;
  char *deck;   /* the laws and constants that it carries, as YAML, or NULL; the caller frees it */
  double start; /* of a run in time, unless the deck says otherwise [s] */
  bool has_forcing[ICE_FIELDS]; /* of an ISSM model, which one solve does not read */
  bool asks_for_inversion;      /* as an ISSM model may */
  /* For a field that it lacks, a variable whose name is one typing error away; else empty. */
  ice_variable_name slips[ICE_FIELDS];

  /* Of a file that we wrote; else zeros. */
  double first_year, last_year;
  bool has_fit;       /* by an inversion */
  bool is_unfinished; /* the result of a run in time that has stopped, failed or still goes on */
  ice_forced_by forced_by[ICE_FIELDS];
  char run_folder[PATH_MAX]; /* that the paths of its deck start from, as seen from the file */
} ice_mesh_header;

/* What a deck wants of the forcing of an ISSM model. */
typedef struct {
  bool evolves; /* if not, what cannot be read is left out, and nothing is refused */
  bool (*overrides)(const void *deck, const char *key); /* so that the model's own is not needed */
  const void *deck;
} ice_forcing_request;

/* A variable in an HDF5 file, with one value for each node or face of some mesh. */
typedef struct {
  const char *path;
  const char *variable; /* NULL for the mesh file's own field, which may also be an ISSM model's */
  const char *units;    /* in place of the file's own, or NULL */
  bool has_step;
  int64_t step; /* from 0, in place of the last */
} ice_variable_source;

/* Not collective. Refuses a mesh that is empty, or too large for the ranks' local indices. */
ice_status ice_mesh_check_counts(const ice_comm *comm, const char *path, ice_global n_nodes,
                                 ice_global n_faces, ice_error *err);

/* Not collective. Refuses a file that names too many boundaries. */
ice_status ice_mesh_check_boundary_count(const char *path, int64_t count, ice_error *err);

#endif
