/* What a Gmsh file holds that a mesh needs: formats 2.2 (text) and 4.1 (text or binary), as the
 * Gmsh reference manual gives them. Nothing is collective. */
#ifndef ICE_IO_GMSH_FILE_H
#define ICE_IO_GMSH_FILE_H

#include "base/error.h"

typedef struct {
  int64_t tag;
  double x, y;
} ice_gmsh_node;

/* A line element, once for each physical group that it is in. */
typedef struct {
  int64_t group;
  ice_global ends[2];
} ice_gmsh_line;

typedef struct {
  int64_t group;
  char *text;
} ice_gmsh_name;

/* Elements refer to nodes by their places in `nodes`. */
typedef struct {
  ice_gmsh_node *nodes; /* their tags ascend */
  ice_global (*triangles)[3];
  ice_gmsh_line *lines;
  ice_gmsh_name *names; /* of the groups of curves that have one */
  int64_t n_nodes, n_triangles, n_lines, n_names;
} ice_gmsh_file;

/* Free the file even after a failure. */
ice_status ice_gmsh_parse(ice_gmsh_file *file, const char *path, ice_error *err);
void ice_gmsh_free(ice_gmsh_file *file); /* accepts a zeroed one */

#endif
