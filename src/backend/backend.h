/* What a solver needs of a processor. Solvers are written once, against this table.
 *
 * No back end talks to other ranks. Calls may only queue their work, in order. After a fault they
 * do nothing, and the next call that returns a status reports it. */
#ifndef ICE_BACKEND_BACKEND_H
#define ICE_BACKEND_BACKEND_H

#include "backend/loops.h"
#include "backend/sweep.h"
#include "base/exact_sum.h"
#include "domain/domain.h"
#include "domain/tile.h"
#include "physics/element.h"

/* The stress balance on one rank's domain, in host memory. */
typedef struct {
  const ice_domain *domain;
  ice_glacier glacier;  /* fields over the domain's nodes and faces */
  ice_vec2 *load;       /* for each owned vertex [N] */
  int32_t *constraint;  /* for each vertex; see physics/constraint.h */
  int32_t *walls;       /* for each vertex, the freedom that walls alone leave it */
  ice_vec2 *prescribed; /* for each owned vertex, the part of its velocity that is not free */
  ice_vec2 *directions; /* unit vectors */
  int32_t n_directions;
} ice_equations;

typedef struct {
  char description[300];
  double free_bytes;    /* of its own memory; infinite if it uses the host's */
  uint64_t identity;    /* the same for all ranks that share one GPU */
  int64_t shared_bytes; /* of shared memory that a block may have */
} ice_device;

typedef enum { ICE_BORDER_TILES, ICE_INTERIOR_TILES } ice_tile_set; /* only the first read ghosts */

typedef enum {
  ICE_WORKING_MEMORY,
  ICE_EXPORTED_MEMORY, /* the same, but slow to get, and fit for CUDA-aware MPI */
  ICE_STAGING_MEMORY   /* which both the back end and the host can read and write */
} ice_memory_kind;

/* The equations, set up on a processor. Private to its back end. */
typedef struct ice_operator ice_operator;

/* What an operator has taken from its processor. */
typedef struct {
  double bytes_per_sweep; /* the least that a sweep must read and write */
  double peak_bytes;      /* of GPU memory */
} ice_usage;

/* An operator's own copies of these parts of its equations. */
typedef struct {
  const ice_glacier *glacier;
  const ice_vec2 *position, *directions;
  ice_vec2 *load;
  int32_t *constraint;
} ice_view;

/* What Newton's method and its coarse levels need. All arrays are the back end's. */
typedef struct {
  ice_view (*view)(const ice_operator *op);
  /* Copies out the domain's triangles. */
  void (*list_triangles)(ice_operator *op, ice_local *triangles);
  /* Sets matrix->within_tile, which has room for 8 more entries; NULL if it has no use for it. */
  void (*index_tiles)(ice_operator *op, const ice_sparse *matrix);
  void (*assemble)(ice_operator *op, const ice_jacobian *job);

  /* A summed loop adds to the first of the sums that finish() gives. */
  void (*each)(ice_operator *op, ice_loop loop, const void *job, ice_local count);
  /* Replaces count + 1 values by the sum of those before each. Waits, and returns the last. */
  ice_local (*running_sum)(ice_operator *op, ice_local *values, ice_local count);
  /* Call it for the interior, and then for the border. Rows that have no tiles count as border. */
  void (*pass)(ice_operator *op, ice_tile_set tiles, const ice_pass *pass);
  void (*multiply)(ice_operator *op, const ice_product *product);
} ice_algebra;

typedef struct {
  const char *name;
  int tile_size;    /* that suits it; 0 if it uses no tiles */
  bool queues_work; /* whether calls return before their work is done */

  /* Picks this rank's processor. */
  ice_status (*open)(const ice_comm *comm, ice_device *device, ice_error *err);
  /* The shared memory that a block needs for such tiles; NULL if it needs none. */
  int64_t (*shared_bytes)(ice_tile_extent largest);

  /* The equations and the plan must outlive the operator. Destroy it even if this fails. */
  ice_status (*create)(const ice_equations *equations, const ice_tile_plan *plan,
                       ice_operator **created, ice_error *err);
  void (*destroy)(ice_operator *op);
  /* Takes in changes to the fields and the freedom of its view. */
  void (*prepare)(ice_operator *op);

  /* Memory comes zeroed. A copy may be between it and the host's, in either direction; the host's
   * is done with when the call returns, unless it is staging memory. */
  void *(*allocate)(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size);
  void (*release)(ice_operator *op, void *memory);
  void (*copy)(ice_operator *op, void *to, const void *from, size_t bytes);

  void (*sweep)(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
  /* Waits for all work. Gives the sums of the sweeps since the last call, and clears them. */
  ice_status (*finish)(ice_operator *op, ice_exact_sum sums[ICE_SUMS], ice_error *err);

  /* For a processor on which starting a small piece of work takes longer than doing it; NULL on
   * others. Work that is queued between the first two calls, none of which may wait or allocate, is
   * not done but recorded, in place of the last recording. The third does it. */
  void (*begin_recording)(ice_operator *op);
  void (*end_recording)(ice_operator *op);
  void (*replay)(ice_operator *op);

  /* Goes back to work, if the fault was only a want of memory. */
  void (*recover)(ice_operator *op);

  /* Waits for the work that came before the last mark, and for no more. */
  void (*mark)(ice_operator *op);
  void (*wait_for_mark)(ice_operator *op);

  /* A value for each face of the domain whose first corner is owned. */
  void (*report)(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                 double *values);
  ice_usage (*usage)(const ice_operator *op);
  const ice_algebra *algebra;
} ice_backend;

extern const ice_backend ice_backend_reference, ice_backend_cpu, ice_backend_cuda;

#endif
