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

typedef struct {
  char description[300];
  double free_bytes;     /* of its own memory; infinite if it uses the host's */
  uint64_t identity;     /* the same for all ranks that share one GPU */
  int64_t shared_bytes;  /* of shared memory that a block may have */
  int number, displaced; /* of this GPU, and of the one that the thread had selected before */
  bool is_selected;
} ice_device;

enum { ICE_SUMS = 12 }; /* that a queue keeps: as many as any loop adds to */

typedef enum { ICE_BORDER_TILES, ICE_INTERIOR_TILES } ice_tile_set; /* only the first read ghosts */

typedef enum {
  ICE_WORKING_MEMORY,
  ICE_UNSET_MEMORY,    /* the same, but not zeroed, for an array that is written whole */
  ICE_EXPORTED_MEMORY, /* working memory that is slow to get, and fit for CUDA-aware MPI */
  ICE_STAGING_MEMORY   /* which both the back end and the host can read and write */
} ice_memory_kind;

/* Both are private to their back end. A queue has memory, and work that runs in order: on a GPU, a
 * CUDA stream. An operator is the stress balance, laid out in tiles, with its work on a queue. */
typedef struct ice_queue ice_queue;
typedef struct ice_operator ice_operator;

typedef struct ice_algebra ice_algebra; /* see algebra.h */

/* All arrays are the back end's. */
typedef struct {
  const char *name;
  int tile_size; /* that suits it; 0 if it uses no tiles */
  bool is_gpu;   /* its memory is not the host's, and calls return before their work is done */

  /* Selects a processor for this thread: GPU `number`, or if that is -1, this rank's share. */
  ice_status (*open)(const ice_comm *comm, int number, ice_device *device, ice_error *err);
  /* Only a GPU has these four. The first does the slow part of `open`, from any thread. */
  void (*wake)(const ice_comm *comm, int number);
  int (*select)(int number);                        /* returns what was selected before */
  int (*gpu_of)(const void *memory);                /* -1 for the host's */
  int64_t (*shared_bytes)(ice_tile_extent largest); /* that a block needs for such tiles */

  ice_queue *(*create_queue)(void);
  void (*destroy_queue)(ice_queue *queue);
  /* Memory comes zeroed. A copy may be between it and the host's, in either direction; the host's
   * is done with when the call returns, unless it is staging memory. */
  void *(*allocate)(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size);
  void (*release)(ice_queue *queue, void *memory);
  void (*copy)(ice_queue *queue, void *to, const void *from, size_t bytes);
  void (*trim)(
      ice_queue *queue); /* waits, and gives unused memory back to the GPU; NULL on the host */
  double (*peak_bytes)(const ice_queue *queue); /* of GPU memory; NULL on the host */

  /* A summed or tallied loop adds to the sums, `grain` terms at a time. */
  void (*each)(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain);
  /* Replaces count + 1 values by the sum of those before each. Waits, and returns the last. */
  ice_local (*prefix_sum)(ice_queue *queue, ice_local *values, ice_local count);
  /* Takes over the keys, and returns their numbers in the order of a stable sort. */
  ice_local *(*order)(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits);
  /* As ice_groups_make(). */
  ice_groups (*group)(ice_queue *queue, const ice_local *group_of, ice_local count,
                      ice_local n_groups);
  /* Waits for all work. Gives the sums since the last call, and clears them. */
  ice_status (*finish)(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err);
  /* The same without waiting: the first `count` sums, rounded, go to the back end's memory. */
  void (*total)(ice_queue *queue, double *to, int count);
  /* Goes back to work, if the fault was only a want of memory. */
  void (*recover)(ice_queue *queue);
  /* Waits for the work that came before the last mark, and for no more. */
  void (*mark)(ice_queue *queue);
  void (*wait_for_mark)(ice_queue *queue);

  /* The arguments must outlive the operator. The plan's arrays are the back end's. */
  ice_operator *(*create)(ice_queue *queue, const ice_domain *domain, const ice_tile_plan *plan,
                          const ice_sheet *sheet);
  void (*destroy)(ice_operator *op);
  /* Runs a loop of ICE_TILE_LOOPS, on a sheet that has its stencil. Unless it is NULL, `only` says
   * for each tile, or each grain of vertices in their order, whether it is to be done. */
  void (*gather)(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only);
  /* Takes in the sheet as it is now. The calls below need that, and then no change to it. */
  void (*prepare)(ice_operator *op);
  void (*sweep)(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep);
  double (*bytes_per_sweep)(ice_operator *op); /* the least that one must read and write */
  /* A value for each face of the domain whose first corner is owned. */
  void (*report)(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                 double *values);

  const ice_algebra *algebra;
} ice_backend;

extern const ice_backend ice_backend_reference, ice_backend_cpu, ice_backend_cuda;

/* For set-up on the host: only memory, sorts and loops without sums. Its queue is NULL. */
extern const ice_backend ice_backend_host;

#endif
