/* Writing meshes, results and checkpoints, which share one layout. */
#ifndef ICE_IO_OUTPUT_H
#define ICE_IO_OUTPUT_H

#include "io/common/forced.h"
#include "io/common/history.h"
#include "mesh/mesh.h"

typedef struct {
  const char *backend, *method;
  bool converged;
  double relative_residual;
  int64_t iterations, linear_iterations;
  double solve_seconds, setup_seconds;
  ice_history history;
} ice_run_record;

/* This rank's slabs of what a solve adds to a mesh. */
typedef struct {
  double *vx, *vy;      /* per node [m s^-1]; they replace the mesh's first guess */
  double *viscosity;    /* per face [Pa s]; 0 without ice */
  double *area;         /* per face [m^2] */
  uint8_t *is_ice;      /* per face */
  int32_t *tile, *rank; /* per node: what owned it; either may be NULL */
  ice_run_record record;
} ice_solution;

/* A piece of a solver's state, stored under restart/NAME with its bits unchanged. */
typedef struct {
  const char *name;
  ice_location location; /* ICE_UNIFORM for one number, the same on all ranks */
  double *values;        /* this rank's slab, or that number */
} ice_restart_item;

typedef struct {
  uint64_t fingerprint; /* of the problem that the state belongs to */
  const ice_restart_item *items;
  int n_items;
} ice_restart;

typedef struct {
  const ice_mesh *mesh;
  const char *title;              /* may be NULL */
  const char *deck;               /* the resolved deck, as YAML */
  double year;                    /* [s] */
  double ice_weight;              /* density times gravity [Pa m^-1] */
  const ice_solution *solution;   /* NULL for a mesh alone */
  const ice_restart *restart;     /* NULL except in a checkpoint */
  const ice_forced_by *forced_by; /* for each field; may be NULL */
} ice_output;

/* Collective. Writes ISSM's format if `path` ends in ".outbin", and otherwise HDF5. Whatever
 * happens, `path` is left either as it was or as the whole new file. */
ice_status ice_output_write(const ice_output *output, const char *path, ice_error *err);

/* Collective. Fills the items' values from a checkpoint, and the totals of the run so far: the
 * numbers of `record`. A file with another fingerprint or no restart state is refused. */
ice_status ice_restart_read(const ice_mesh *mesh, const char *path, const ice_restart *restart,
                            ice_run_record *record, ice_error *err);

/* Collective. Whether a file is a checkpoint that has this item. */
bool ice_restart_has(const ice_comm *comm, const char *path, const char *item);

#endif
