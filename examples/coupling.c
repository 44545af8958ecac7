/* An ice sheet on the first half of the ranks, and a toy ocean on the second. Each year the ice
 * sends the depth of its base, and the ocean answers with a melt rate.
 *
 *     mpirun -n 4 coupling coupling.yaml coupled.nc
 */
#include <icestream_mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { YEARS = 10 };

static void print_message(void *data, int level, const char *text) {
  (void)data;
  if (level != ICESTREAM_LOG_PROGRESS) printf("icestream: %s\n", text);
}

static void check(const icestream_context *context, int status) {
  if (status == ICESTREAM_OK) return;
  fprintf(stderr, "error: %s\n", icestream_error(context));
  MPI_Abort(MPI_COMM_WORLD, status);
}

static void run_ice(MPI_Comm ranks, int ocean, const char *deck, const char *result) {
  icestream_context *context = NULL;
  const int status = icestream_context_create_mpi(ranks, "auto", &context);
  check(context, status);
  icestream_set_log(context, print_message, NULL);

  icestream_model *model = NULL;
  check(context, icestream_model_create(context, deck, &model));
  check(context, icestream_setup(model));
  double start = 0, year = 0; /* [s] */
  check(context, icestream_get_scalar(model, "time", &start));
  check(context, icestream_get_scalar(model, "year", &year));

  int64_t first = 0, count = 0;
  check(context, icestream_slab(model, ICESTREAM_NODES, &first, &count));
  MPI_Send(&count, 1, MPI_INT64_T, ocean, 0, MPI_COMM_WORLD);
  double *values = calloc(count + 1, sizeof *values);
  const icestream_array slab = {values, count, ICESTREAM_NODES, ICESTREAM_HOST,
                                ICESTREAM_DECK_UNITS};

  for (int i = 1; i <= YEARS; i++) {
    check(context, icestream_get_field(model, "base", slab));
    MPI_Send(values, (int)count, MPI_DOUBLE, ocean, 0, MPI_COMM_WORLD);
    MPI_Recv(values, (int)count, MPI_DOUBLE, ocean, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(context, icestream_set_field(model, "basal_melt", slab));
    check(context, icestream_advance(model, start + i * year));
  }
  check(context, icestream_write(model, result));

  free(values);
  icestream_model_destroy(model);
  icestream_context_destroy(context);
}

/* Melt grows by 1 m/yr with each 100 m of depth. */
static void run_ocean(int ice) {
  int64_t count = 0;
  MPI_Recv(&count, 1, MPI_INT64_T, ice, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  double *values = calloc(count + 1, sizeof *values);
  for (int i = 1; i <= YEARS; i++) {
    MPI_Recv(values, (int)count, MPI_DOUBLE, ice, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int64_t node = 0; node < count; node++)
      values[node] = values[node] < 0 ? -values[node] / 100 : 0;
    MPI_Send(values, (int)count, MPI_DOUBLE, ice, 0, MPI_COMM_WORLD);
  }
  free(values);
}

int main(int argc, char **argv) {
  int threading = 0, rank = 0, size = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 3 || size % 2) {
    if (rank == 0) fprintf(stderr, "usage: mpirun -n EVEN_NUMBER coupling DECK RESULT\n");
    MPI_Finalize();
    return ICESTREAM_BAD_INPUT;
  }

  const int is_ice = rank < size / 2, partner = (rank + size / 2) % size;
  MPI_Comm half;
  MPI_Comm_split(MPI_COMM_WORLD, is_ice, rank, &half);
  if (is_ice)
    run_ice(half, partner, argv[1], argv[2]);
  else
    run_ocean(partner);
  MPI_Comm_free(&half);
  MPI_Finalize();
  return 0;
}
