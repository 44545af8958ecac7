/* library_contexts DECK, on three ranks: what contexts refuse, and whom their callbacks reach. */
#include "host.h"

#include <icestream_mpi.h>

static icestream_context *context;

static void require_refusal(int status, const char *words) {
  require(status == ICESTREAM_BAD_INPUT);
  require(strstr(icestream_error(context), words));
  icestream_model *model = NULL;
  require(icestream_model_create(context, NULL, &model) == ICESTREAM_BAD_INPUT);
  require(strstr(icestream_error(context), words));
  icestream_context_destroy(context);
}

static void try_without_mpi(void) {
  require(icestream_context_create("cpu", NULL) == ICESTREAM_BAD_INPUT);
  require(strstr(icestream_error(NULL), "NULL"));
  icestream_set_log(NULL, NULL, NULL);
  icestream_set_interrupt(NULL, NULL, NULL);
  icestream_context_destroy(NULL);
  require(icestream_setup(NULL) == ICESTREAM_BAD_INPUT);

  const char *const good[] = {NULL, "auto", "cpu", "reference", "cuda", "cuda:0", "cuda:12"};
  for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
    require(icestream_context_create(good[i], &context) == ICESTREAM_OK);
    require(!*icestream_error(context));
    icestream_context_destroy(context);
  }
  const char *const bad[] = {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:4294967296", "cpu:0"};
  for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
    require_refusal(icestream_context_create(bad[i], &context), "is no back end");
  require_refusal(icestream_context_create_mpi(MPI_COMM_WORLD, NULL, &context), "not running");
  require_refusal(icestream_context_create_fortran(0, NULL, &context), "not running");
}

static void count_message(void *count, int level, const char *text) {
  (void)level, (void)text;
  ++*(int *)count;
}

static int is_due_once(void *model) {
  require(icestream_solve(model) == ICESTREAM_BAD_INPUT);
  require(strstr(icestream_error(context), "callback"));
  icestream_set_interrupt(context, NULL, NULL);
  return 1;
}

static void try_callbacks(int rank, const char *deck) {
  require(icestream_context_create_fortran(MPI_Comm_c2f(MPI_COMM_WORLD), "cpu", &context) == 0);
  int messages = 0;
  icestream_set_log(context, count_message, &messages);
  icestream_model *model = NULL;
  check(context, icestream_model_create(context, deck, &model));
  check(context, icestream_setup(model));
  if (rank == 2) icestream_set_interrupt(context, is_due_once, model);
  require(icestream_solve(model) == ICESTREAM_INTERRUPTED);
  check(context, icestream_solve(model));
  require((messages > 0) == (rank == 0));
  icestream_model_destroy(model);
  icestream_context_destroy(context);
}

int main(int argc, char **argv) {
  require(argc == 2);
  try_without_mpi();
  int threading = 0, rank = 0;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  require_refusal(icestream_context_create_mpi(MPI_COMM_NULL, NULL, &context), "is null");
  require_refusal(icestream_context_create_mpi(MPI_COMM_WORLD, rank == 1 ? "gpu" : "cpu", &context),
                  "'gpu' is no back end");
  require_refusal(icestream_context_create_mpi(MPI_COMM_WORLD, rank == 2 ? NULL : "cpu", &context),
                  "ranks 0 and 2");
  try_callbacks(rank, argv[1]);

  require(icestream_context_create_mpi(MPI_COMM_WORLD, "cpu", &context) == ICESTREAM_OK);
  MPI_Finalize();
  icestream_model *model = NULL;
  require_refusal(icestream_model_create(context, argv[1], &model), "finalised");
  return 0;
}
