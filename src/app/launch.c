#include "app/launch.h"

#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* Starting MPI without a launcher costs a daemon and a third of a second, and buys nothing. */
static bool has_launcher(void) {
  static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK",
                                      "PALS_RANKID", "MV2_COMM_WORLD_SIZE"};
  for (int i = 0; i < ICE_COUNT(signs); i++)
    if (getenv(signs[i])) return true;
  return false;
}

/* Without an MPI plug-in, srun starts tasks that each believe they are the only one. */
static ice_status refuse_unconnected_tasks(const ice_comm *comm, ice_error *err) {
  const char *tasks = getenv("SLURM_STEP_NUM_TASKS");
  if (comm->size > 1 || !tasks || strtol(tasks, NULL, 10) <= 1 || getenv("OMPI_COMM_WORLD_SIZE"))
    return ICE_OK;
  return ice_fail(err, ICE_BAD_INPUT,
                  "srun started %s tasks, but MPI does not connect them; add --mpi=pmix (srun "
                  "--mpi=list shows the choices), or unset SLURM_STEP_NUM_TASKS if each task is "
                  "meant to run alone",
                  tasks);
}

ice_status ice_launch_start(ice_comm *comm, ice_error *err) {
  *comm = ice_comm_alone;
  if (has_launcher()) {
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    *comm = ice_comm_join(MPI_Comm_c2f(MPI_COMM_WORLD));
    if (comm->threads) omp_set_num_threads(comm->threads);
  }
  return refuse_unconnected_tasks(comm, err);
}

void ice_launch_stop(void) {
  if (ice_mpi_is_running()) MPI_Finalize();
}

void ice_launch_abort(int exit_status) {
  if (ice_mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, exit_status);
  _exit(exit_status);
}
