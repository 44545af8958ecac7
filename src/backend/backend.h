/* What a solver needs of a processor. Solvers are written once, against this table.
 *
 * No back end talks to other ranks. Calls may only queue their work, in order. After a fault they
 * do nothing, and the next call that returns a status reports it. */
#ifndef ICE_BACKEND_BACKEND_H
#define ICE_BACKEND_BACKEND_H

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
  int32_t *freedom;     /* for each owned vertex; see backend/sweep.h */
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
  ICE_STAGING_MEMORY /* which both the back end and the host can read and write */
} ice_memory_kind;

/* The equations, set up on a processor. Private to its back end. */
typedef struct ice_operator ice_operator;

/* What an operator has taken from its processor. */
typedef struct {
  double bytes_per_sweep; /* the least that a sweep must read and write */
  double peak_bytes;      /* of GPU memory */
} ice_usage;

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

  /* Memory comes zeroed. A copy may be between it and the host's, in either direction; the host's
   * is done with when the call returns, unless it is staging memory. */
  void *(*allocate)(ice_operator *op, ice_memory_kind kind, int64_t count, size_t size);
  void (*release)(ice_operator *op, void *memory);
  void (*copy)(ice_operator *op, void *to, const void *from, size_t bytes);

  void (*sweep)(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
  /* Waits for all work. Gives the sums of the sweeps since the last call, and clears them. */
  ice_status (*finish)(ice_operator *op, ice_exact_sum sums[ICE_SUMS], ice_error *err);

  /* Sets packed[i] to velocity[domain->shared[i]]; wait_for_pack() waits for that alone. */
  void (*pack)(ice_operator *op, const ice_vec2 *velocity, ice_vec2 *packed);
  void (*wait_for_pack)(ice_operator *op);

  /* A value for each face of the domain whose first corner is owned. */
  void (*report)(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                 double *values);
  ice_usage (*usage)(const ice_operator *op);
} ice_backend;

extern const ice_backend ice_backend_reference, ice_backend_cpu, ice_backend_cuda;

#endif
