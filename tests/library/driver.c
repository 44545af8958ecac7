/* library_driver BACKEND DECK YEAR RESULT: runs a deck in a host with habits of its own, all of
 * which must hold in its callbacks and afterwards. The log goes to log.txt. */
#include "host.h"

#include <fenv.h>
#include <hdf5.h>
#include <locale.h>
#include <omp.h>
#include <signal.h>
#include <unistd.h>

typedef struct {
  char half[8]; /* 0.5, as the locale writes it */
  int rounding, traps, threads, n_variables, n_handlers;
  H5E_auto2_t print_hdf5_error;
} habits;

static habits own;

static habits present_habits(void) {
  habits now = {.rounding = fegetround(), .traps = fegetexcept(), .threads = omp_get_max_threads()};
  snprintf(now.half, sizeof now.half, "%.1f", 0.5);
  while (environ[now.n_variables]) now.n_variables++;
  for (int number = 1; number < SIGSYS; number++) {
    struct sigaction action = {0};
    sigaction(number, NULL, &action);
    now.n_handlers += action.sa_handler != SIG_DFL;
  }
  H5Eget_auto2(H5E_DEFAULT, &now.print_hdf5_error, NULL);
  return now;
}

static void require_own_habits(void) {
  const habits now = present_habits();
  require(strcmp(now.half, own.half) == 0);
  require(now.rounding == own.rounding && now.traps == own.traps && now.threads == own.threads);
  require(now.n_variables == own.n_variables && now.n_handlers == own.n_handlers);
  require(now.print_hdf5_error && now.print_hdf5_error == own.print_hdf5_error);
}

static void keep_message(void *file, int level, const char *text) {
  require_own_habits();
  fprintf(file, "%d %s\n", level, text);
  fflush(file);
}

static int is_never_due(void *data) {
  (void)data;
  require_own_habits();
  return 0;
}

int main(int argc, char **argv) {
  require(argc == 5);
  const double until = strtod(argv[3], NULL);
  require(setlocale(LC_ALL, ""));
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); /* as Fortran models often do */
  own = present_habits();
  FILE *log = fopen("log.txt", "w");
  require(log);
  fprintf(log, "half is %s\n", own.half);

  icestream_context *context = NULL;
  const int status = icestream_context_create(argv[1], &context);
  check(context, status);
  icestream_set_log(context, keep_message, log);
  icestream_set_interrupt(context, is_never_due, NULL);
  check(context, run_deck(context, argv[2], until, argv[4]));
  icestream_context_destroy(context);
  require_own_habits();
  return fclose(log);
}
