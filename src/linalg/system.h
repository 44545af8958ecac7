/* The equations on the processors of all ranks: a back end's operator, and the traffic between
 * its copies. */
#ifndef ICE_LINALG_SYSTEM_H
#define ICE_LINALG_SYSTEM_H

#include "backend/algebra.h"

/* Which items of an array go to other ranks, and where theirs arrive. Empty on one rank. */
typedef struct {
  int64_t *sent_before, *received_before; /* for each rank, the items to or from lower ones */
  ice_local n_sent, n_ghosts;
  ice_local *sent;       /* their places in the array */
  ice_local *sent_there; /* the same list, in the back end's memory */
  ice_local first_ghost;
} ice_halo;

typedef struct {
  const ice_comm *comm;
  const ice_backend *backend;
  ice_queue *queue;
  ice_operator *op;
  const ice_domain *domain;
  const ice_tile_plan *plan;
  const ice_sheet *sheet;
  ice_local n_elements; /* of the back end: those of its plan, or without one, the faces */
  int grain;            /* of summed loops: a tile's vertices */
  ice_halo halo;        /* of arrays over the domain's vertices */

  const void *recorded; /* the hierarchy whose work the back end can replay, or NULL */

  bool direct; /* whether MPI may be handed the processor's own memory */
  struct {
    char *memory;
    size_t bytes;
    bool is_stand_in;
  } messages;
  ice_transit *transit;
} ice_system;

/* Zeroed working memory. After a fault it is NULL, which the back end then never touches. */
void *ice_system_array(const ice_system *system, int64_t count, size_t size);
/* The same, not zeroed: for an array that is written before it is read. */
void *ice_system_unset_array(const ice_system *system, int64_t count, size_t size);
/* Zeroed, with an item for each vertex, the ghosts included. */
void *ice_system_allocate(const ice_system *system, size_t size);
/* Zeroed memory that loops may write to, and that the host may read once it has waited for them. */
void *ice_system_mailbox(const ice_system *system, size_t size);
void ice_system_wait(const ice_system *system);
void ice_system_release(const ice_system *system, const void *memory);
void ice_system_copy(const ice_system *system, void *to, const void *from, size_t bytes);

/* Gives an array back, and returns one of zeros in its place. */
void *ice_system_cleared(const ice_system *system, void *array, int64_t count, size_t size);

/* New copies, on the processor and on the host. */
void *ice_system_upload(const ice_system *system, const void *items, int64_t count, size_t size);
void *ice_system_download(const ice_system *system, const void *items, int64_t count, size_t size);

/* The processor's view of an array that the host keeps unchanged; only a GPU needs a copy. */
const void *ice_system_borrow(const ice_system *system, const void *items, int64_t count,
                              size_t size);
void ice_system_give_back(const ice_system *system, const void *borrowed);

/* Of this rank's GPU memory; 0 on the host. */
double ice_system_peak_bytes(const ice_system *system);

/* Runs a loop of backend/loops.h. The call that is never made checks the job's type. */
#define ICE_EACH(system, name, job, count)                                                         \
  (0 ? (void)ice_##name(job, 0)                                                                    \
     : (system)->backend->each((system)->queue, ICE_LOOP_##name, job, count, (system)->grain))

#define ICE_TALLY(system, name, job, count)                                                        \
  (0 ? ice_##name(job, 0, NULL)                                                                    \
     : (system)->backend->each((system)->queue, ICE_LOOP_##name, job, count, (system)->grain))

/* The same for a loop over the tiles. */
#define ICE_GATHER(system, name, job, only)                                                        \
  (0 ? (void)ice_##name##_stage(job, 0)                                                            \
     : (system)->backend->gather((system)->op, ICE_LOOP_##name, job, only))

/* Collective. Puts the first `count` sums over all ranks since the last call into working or
 * staging memory. A single rank does not wait for them. */
void ice_system_total(const ice_system *system, double *to, int count);

/* Collective. Waits for all work, and agrees on any fault. Gives the sums over all ranks since the
 * last call, unless `sums` is NULL. */
ice_status ice_system_finish(const ice_system *system, double sums[ICE_SUMS], ice_error *err);

/* Collective. The sum of a summed loop that has just been run, or NaN after a fault. */
double ice_system_sum(const ice_system *system, ice_error *err);

#endif
