#include "app/commands.h"
#include "app/launch.h"
#include "app/status.h"
#include "app/stop.h"
#include "app/terminal.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"

#include <signal.h>
#include <stdio.h>

static void run_out_of_memory(size_t bytes) {
  fprintf(stderr,
          "error: out of memory, with %s more wanted; use more nodes, or a smaller mesh.refine\n",
          ice_bytes((double)bytes).text);
  ice_launch_abort(ice_endings[ICE_SYSTEM_FAULT].exit_status);
}

int main(int argc, char **argv) {
  const double began = ice_clock();
  ice_memory_on_failure(run_out_of_memory);
  signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then reported like a full disk */
  /* Before MPI starts, which can take long enough for a signal to arrive. */
  if (argc > 1 && strcmp(argv[1], "run") == 0) ice_stop_catch_signals();

  ice_error err = {0};
  ice_comm comm;
  ice_arguments arguments = {0};
  ice_launch_start(&comm, &err);
  ice_terminal terminal = {0};
  ice_log log = {ice_terminal_write, &terminal};
  if (comm.rank == 0) comm.log = &log;
  if (!err.status && !ice_arguments_parse(comm.log, &arguments, ice_commands, argc, argv, &err) &&
      arguments.command) {
    arguments.began = began;
    arguments.command->run(&arguments, &comm, &err);
  }
  ice_progress_end(comm.log);
  if (err.status && comm.rank == 0)
    fprintf(stderr, "%s%s\n", err.status == ICE_STOPPED ? "" : "error: ", err.message);
  ice_arguments_free(&arguments);
  ice_launch_stop();
  return ice_endings[err.status].exit_status;
}
