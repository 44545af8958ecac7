/* Where a run computes. */
#ifndef ICE_SETUP_PROCESSOR_H
#define ICE_SETUP_PROCESSOR_H

#include "backend/backend.h"
#include "deck/deck.h"

#include <pthread.h>

typedef struct {
  const ice_backend *backend;
  ice_device device;
  int sharers;          /* the ranks that use this device, this one included */
  int64_t most_sharers; /* the same for the busiest device of the run */
  bool direct_halos;    /* whether MPI is handed the back end's memory */
  char fallback[320];   /* why `auto` took no GPU, or empty */
} ice_processor;

/* Collective. Opens the back end that the deck asks for. */
ice_status ice_processor_open(ice_processor *processor, const ice_comm *comm, const ice_deck *deck,
                              ice_error *err);

/* A GPU takes some tenths of a second to start, which a thread can wait for. */
typedef struct {
  const ice_comm *comm;
  int gpu, n_threads; /* the caller's, of which a large team lends some meanwhile */
  pthread_t thread;
  bool has_thread;
} ice_wakeup;

/* Whether the deck and the build allow a GPU. */
bool ice_processor_may_be_gpu(const ice_deck *deck);

/* If they do, these two may come before ice_processor_open(), with other work between them. */
void ice_wakeup_begin(ice_wakeup *wakeup, const ice_comm *comm, const ice_deck *deck);
void ice_wakeup_end(ice_wakeup *wakeup);

/* Tells the user what was opened, and warns if ranks share a GPU. */
void ice_processor_announce(const ice_processor *processor, const ice_comm *comm);

#endif
