/* Reading a problem from a mesh file: ours or a bare one (HDF5), ISSM's (.bin) or Gmsh's. */
#ifndef ICE_IO_INPUT_H
#define ICE_IO_INPUT_H

#include "base/series.h"
#include "io/common/forced.h"
#include "mesh/mesh.h"

#include <limits.h>

typedef enum {
  ICE_FORMAT_TEXT,
  ICE_FORMAT_HDF5,
  ICE_FORMAT_ISSM,
  ICE_FORMAT_OUTBIN,
  ICE_FORMAT_CLASSIC_NETCDF,
  ICE_FORMAT_GMSH,
} ice_format;

/* Collective. Tells what a file is. What is recognisably none of these is refused. */
ice_status ice_format_detect(const ice_comm *comm, const char *path, ice_format *format,
                             ice_error *err);

/* What can be known of a mesh file without loading its arrays. */
typedef struct {
  ice_global n_nodes, n_faces;
  int n_node_fields, n_face_fields;
  char *deck;   /* the laws and constants that it carries, as YAML, or NULL; the caller frees it */
  double start; /* of a run in time, unless the deck says otherwise [s] */
  bool has_forcing[ICE_FIELDS]; /* of an ISSM model, which one solve does not read */
  /* For a field that it lacks, a variable whose name is one slip away; else empty. */
  ice_variable_name slips[ICE_FIELDS];

  /* Of a file that we wrote; else zeros. */
  double first_year, last_year;
  bool is_unfinished; /* the result of a run in time that has stopped, failed or still goes on */
  ice_forced_by forced_by[ICE_FIELDS];
  char run_folder[PATH_MAX]; /* that the paths of its deck start from, as seen from the file */
} ice_mesh_header;

/* Collective. Unsupported settings are refused here, and harmless ones warned about. */
ice_status ice_mesh_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);

/* Collective. Reads this rank's slabs, in SI units. Indices are in range; the values of fields
 * and the shapes of triangles are yet to be checked. The basis' year serves a file that states
 * none. */
ice_status ice_mesh_read(const ice_comm *comm, const char *path, ice_unit_basis basis,
                         ice_mesh *mesh, ice_error *err);

/* Collective. Finds the finished step of one of our results that is in `*year`, or if that is NaN,
 * the last of a whole run. Sets `*year` to its very year. */
ice_status ice_result_find_step(const ice_comm *comm, const char *path, double *year, int64_t *step,
                                ice_error *err);

/* Collective. Reads a result's mesh, with as much of the state as it has of that step. Free the
 * mesh even after a failure. */
ice_status ice_result_read_state(const ice_comm *comm, const char *path, int64_t step,
                                 ice_mesh *mesh, ice_error *err);

/* What a deck wants of the forcing of an ISSM model. */
typedef struct {
  bool evolves; /* if not, what cannot be read is left out, and nothing is refused */
  bool (*overrides)(const void *deck, const char *key); /* so that the model's own is not needed */
  const void *deck;
} ice_forcing_request;

/* Collective. Adds to the mesh of an ISSM model the fields that only a run in time reads, and
 * refuses the settings that would change such a run. Other files give all they have at once. */
ice_status ice_mesh_read_forcing(const char *path, const ice_forcing_request *request,
                                 ice_mesh *mesh, ice_error *err);

/* A variable in an HDF5 file, with one value for each node or face of some mesh. */
typedef struct {
  const char *path;
  const char *variable; /* NULL for the mesh file's own field, which may also be an ISSM model's */
  const char *units;    /* in place of the file's own, or NULL */
  bool has_step;
  int64_t step; /* from 0, in place of the last */
} ice_variable_source;

/* Collective. Reads a variable into one of the mesh's fields, in SI units. */
ice_status ice_mesh_read_field(ice_variable_source source, ice_unit_basis basis, ice_mesh *mesh,
                               ice_field_id id, ice_error *err);

/* Collective. The times of that variable, if it has several. The own fields of our results have
 * none. `year` is in seconds. Free the series even after a failure. */
ice_status ice_mesh_read_series(const ice_comm *comm, ice_variable_source source, double year,
                                ice_field_id id, ice_series *series, ice_error *err);

#endif
