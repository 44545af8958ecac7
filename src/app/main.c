#include "app/commands.h"
#include "app/launch.h"
#include "app/signals.h"
#include "app/status.h"
#include "app/terminal.h"
#include "base/clock.h"
#include "base/memory_guard.h"

#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef struct {
  int argc;
  char **argv;
  double began;
  ice_comm comm;
} invocation;

static ice_status carry_out(void *invoked, ice_error *err) {
  const invocation *call = invoked;
  ice_arguments arguments;
  if (!ice_arguments_parse(call->comm.log, &arguments, ice_commands, call->argc, call->argv, err) &&
      arguments.command) {
    arguments.began = call->began;
    arguments.stopper = (ice_stopper){call->began, ice_signals_cause, NULL};
    arguments.command->run(&arguments, &call->comm, err);
  }
  ice_arguments_free(&arguments);
  return err->status;
}

/* Each coarsening frees arrays that the next one wants again, and fresh pages are slow to get. */
static void keep_freed_memory(void) {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
#endif
}

int main(int argc, char **argv) {
  invocation call = {argc, argv, .began = ice_clock()};
  keep_freed_memory();
  signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then reported like a full disk */
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0); /* as ice_hdf5_access(), before HDF5 1.10.7 too */
  H5dont_atexit(); /* we close what we open, and HDF5's clean-up crashes after a failed write */
  /* Before MPI starts, which can take long enough for a signal to arrive. */
  if (argc > 1 && strcmp(argv[1], "run") == 0) ice_signals_catch();

  ice_error err = {0};
  ice_launch_start(&call.comm, &err);
  ice_terminal terminal = {0};
  ice_log log = {ice_terminal_write, &terminal};
  if (call.comm.rank == 0) call.comm.log = &log;
  const bool ranks_agree = err.status || ice_memory_guard(carry_out, &call, &err);
  ice_progress_end(call.comm.log);
  if (err.status && (call.comm.rank == 0 || !ranks_agree))
    fprintf(stderr, "%s%s\n", err.status == ICE_STOPPED ? "" : "error: ", err.message);
  if (!ranks_agree) ice_launch_abort(ice_endings[err.status].exit_status);
  ice_launch_stop();
  return ice_endings[err.status].exit_status;
}
