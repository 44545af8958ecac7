/* A mesh and its fields in the order of the input, spread over the ranks in slabs. */
#ifndef ICE_MESH_MESH_H
#define ICE_MESH_MESH_H

#include "base/attributes.h"
#include "base/names.h"
#include "base/sort.h"
#include "comm/slab.h"
#include "mesh/cell_mask.h"
#include "mesh/edge_table.h"
#include "mesh/field.h"

/* The most nodes or faces on one rank: the corners of all its faces must have an ice_local. */
enum { ICE_MAX_PER_RANK = 500000000 };
enum { ICE_MOST_BOUNDARIES = 10000 };

/* A named set of edges. These are few beside the mesh, so every rank holds them all. */
typedef struct {
  char *name;
  int64_t count;
  ice_global (*edges)[2];
} ice_boundary;

typedef struct {
  const ice_comm *comm;
  ice_slab nodes, faces;
  double *x, *y;              /* of this rank's nodes [m] */
  ice_global (*triangles)[3]; /* this rank's faces; they may run either way round */
  ice_field fields[ICE_FIELDS];
  /* Stored fields that the deck's own took the place of. Once all are defined, only those remain
   * that an expression reads in a run in time. */
  ice_field originals[ICE_FIELDS];
  double time;              /* that the fields hold at [s] */
  bool derived[ICE_FIELDS]; /* worked out from other fields, not given */
  ice_boundary *boundaries;
  int n_boundaries;
  ice_names boundary_index;
  ice_attributes projection; /* of x and y, as a CF grid mapping; empty if it is not known */
  ice_cell_mask *mask;       /* the cells that it was made of in this run, or NULL */
  bool samples_plainly;      /* rasters are interpolated across the edges of the mask and the ice */
  bool front_is_sharp; /* refinement keeps the contour of its level set, and not whole triangles */
} ice_mesh;

/* Allocates this rank's slabs of coordinates and triangles. There are no fields yet. */
void ice_mesh_create(ice_mesh *mesh, const ice_comm *comm, ice_global n_nodes, ice_global n_faces);
ice_mesh ice_mesh_copy_shape(const ice_mesh *mesh); /* its coordinates and triangles alone */
void ice_mesh_free(ice_mesh *mesh);                 /* accepts a zeroed mesh */

/* Nodes or faces. */
ice_slab ice_mesh_slab(const ice_mesh *mesh, ice_location location);

/* Replaces a field by zeros at nodes or faces, and returns this rank's values. */
double *ice_mesh_new_field(ice_mesh *mesh, ice_field_id id, ice_location location);

/* Collective. Drops the array of a field that has one value everywhere. */
void ice_mesh_compact_field(ice_mesh *mesh, ice_field_id id);

typedef struct {
  double least, most;
  int64_t count; /* of the places that have a value, and not NaN */
} ice_range;

/* Collective. The range of a field over the whole mesh. */
ice_range ice_mesh_range(const ice_mesh *mesh, const ice_field *field);

/* Collective. The longer side of the rectangle around it [m]. */
double ice_mesh_span(const ice_mesh *mesh);

/* Collective. Selects the corners of `count` faces of this rank's slab, from its `start`th on. */
ice_selection ice_mesh_select_corners(const ice_mesh *mesh, ice_global start, ice_global count);

/* Collective. The items of an array over the nodes at `count` of them, wherever those are held; or
 * at the corners of all this rank's faces. The caller frees them. */
void *ice_mesh_gather(const ice_mesh *mesh, const ice_global *nodes, int64_t count,
                      const void *slab_values, size_t size);
void *ice_mesh_at_corners(const ice_mesh *mesh, const void *slab_values, size_t size);

/* Copies the name, and allocates `count` edges for the caller to fill. */
ice_boundary *ice_mesh_add_boundary(ice_mesh *mesh, const char *name, int64_t count);
const ice_boundary *ice_mesh_boundary(const ice_mesh *mesh, const char *name); /* or NULL */

/* Adds an edge to a boundary that has grown this way from a count of 0. */
void ice_boundary_append(ice_boundary *boundary, ice_global from, ice_global to);

void ice_mesh_remove_boundary(ice_mesh *mesh, const char *name); /* which it must have */

/* The caller frees it. */
ice_boundary ice_mesh_take_last_boundary(ice_mesh *mesh);
void ice_boundary_free(ice_boundary *boundary); /* accepts a zeroed one */

/* Marks the edges of `count` boundaries with 1. The caller frees the table. */
ice_edge_table ice_boundary_edges(const ice_boundary *boundaries, int count);

typedef struct {
  ice_global *at; /* ascending; the caller frees it */
  int64_t count;
} ice_node_list;

/* Those nodes of a boundary that lie in a slab, by their places in it. */
ice_node_list ice_boundary_nodes(const ice_boundary *boundary, ice_slab slab);

#endif
