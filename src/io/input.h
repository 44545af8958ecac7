/* Reading a problem from a mesh file: ours or a bare one (HDF5), ISSM's (.bin) or Gmsh's. */
#ifndef ICE_IO_INPUT_H
#define ICE_IO_INPUT_H

#include "mesh/mesh.h"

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
  char *deck; /* the laws and constants that it carries, as YAML, or NULL; the caller frees it */
} ice_mesh_header;

/* Collective. Unsupported settings are refused here, and harmless ones warned about. */
ice_status ice_mesh_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err);

/* Collective. Reads this rank's slabs, in SI units. Indices are in range; the values of fields
 * and the shapes of triangles are yet to be checked. `year` [s] serves a file that states none. */
ice_status ice_mesh_read(const ice_comm *comm, const char *path, double year, ice_mesh *mesh,
                         ice_error *err);

/* A variable in an HDF5 file, with one value for each node or face of some mesh. */
typedef struct {
  const char *path, *variable;
  const char *units; /* in place of the file's own, or NULL */
} ice_variable_source;

/* Collective. Reads a variable into one of the mesh's fields, in SI units. */
ice_status ice_mesh_read_field(ice_variable_source source, double year, ice_mesh *mesh,
                               ice_field_id id, ice_error *err);

#endif
