/* library_threads BACKEND DECK YEAR: models on their own threads and contexts, which write
 * thread-N.nc. Under mpirun each has all the ranks. */
#include "host.h"

#include <icestream_mpi.h>
#include <pthread.h>

enum { THREADS = 4, ROUNDS = 5 };

typedef struct {
  icestream_context *context;
  const char *deck;
  double until;
  char result[32];
  pthread_t thread;
} worker;

static void *work(void *data) {
  const worker *w = data;
  for (int round = 0; round < ROUNDS; round++)
    check(w->context, run_deck(w->context, w->deck, w->until, w->result));
  return NULL;
}

/* This would never return if the model that calls it held the file lock as it computes. */
static int wait_for_another_model(void *data) {
  worker *other = data;
  if (!other->context) return 0;
  require(pthread_create(&other->thread, NULL, work, other) == 0);
  pthread_join(other->thread, NULL);
  other->context = NULL;
  return 0;
}

int main(int argc, char **argv) {
  require(argc == 4);
  const bool has_ranks = getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_RANK");
  int threading = MPI_THREAD_MULTIPLE;
  if (has_ranks) MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &threading);
  require(threading == MPI_THREAD_MULTIPLE);

  worker workers[THREADS];
  for (int i = 0; i < THREADS; i++) {
    worker *w = &workers[i];
    *w = (worker){.deck = argv[2], .until = strtod(argv[3], NULL)};
    snprintf(w->result, sizeof w->result, "thread-%d.nc", i);
    const int status = has_ranks
                           ? icestream_context_create_mpi(MPI_COMM_WORLD, argv[1], &w->context)
                           : icestream_context_create(argv[1], &w->context);
    check(w->context, status);
  }
  for (int i = 0; i < THREADS; i++)
    require(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(workers[i].thread, NULL);

  worker other = workers[1];
  icestream_set_interrupt(workers[0].context, wait_for_another_model, &other);
  check(workers[0].context, run_deck(workers[0].context, other.deck, other.until, NULL));
  require(!other.context);

  for (int i = 0; i < THREADS; i++) icestream_context_destroy(workers[i].context);
  if (has_ranks) MPI_Finalize();
  return 0;
}
