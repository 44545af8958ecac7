/* Joining and leaving the other ranks, and what the launcher has given this one. */
#include "comm/comm.h"

#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

/* Starting MPI without a launcher costs a daemon and a third of a second, and buys nothing. */
static bool has_launcher(void) {
  static const char *const signs[] = {"OMPI_COMM_WORLD_SIZE", "PMI_RANK", "PMIX_RANK",
                                      "PALS_RANKID", "MV2_COMM_WORLD_SIZE"};
  for (int i = 0; i < ICE_COUNT(signs); i++)
    if (getenv(signs[i])) return true;
  return false;
}

static bool mpi_is_running(void) {
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started && !stopped;
}

/* Where OpenMP binds threads, it has already narrowed this one's mask to the first place. */
static cpu_set_t allowed_cores(void) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
  for (int place = 0; place < omp_get_num_places(); place++) {
    int cores[CPU_SETSIZE];
    const int count = omp_get_place_num_procs(place);
    if (count > CPU_SETSIZE) continue;
    omp_get_place_proc_ids(place, cores);
    for (int i = 0; i < count; i++) CPU_SET(cores[i], &allowed);
  }
  return allowed;
}

/* Each core is divided among the ranks that may run on it; a rank gets a thread per whole core. */
static int fair_thread_count(MPI_Comm node) {
  const cpu_set_t allowed = allowed_cores();
  int claims[CPU_SETSIZE];
  for (int core = 0; core < CPU_SETSIZE; core++) claims[core] = CPU_ISSET(core, &allowed) != 0;
  MPI_Allreduce(MPI_IN_PLACE, claims, CPU_SETSIZE, MPI_INT, MPI_SUM, node);
  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; core++)
    if (CPU_ISSET(core, &allowed)) share += 1.0 / claims[core];
  return (int)fmax(1, floor(share + 1e-6));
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

ice_status ice_comm_start(ice_comm *comm, ice_error *err) {
  *comm = ice_comm_alone;
  if (has_launcher()) {
    int threading = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &comm->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &comm->size);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, comm->rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &comm->node_rank);
    MPI_Comm_size(node, &comm->node_size);
    const int threads = fair_thread_count(node);
    if (!getenv("OMP_NUM_THREADS")) omp_set_num_threads(threads);
    MPI_Comm_free(&node);
  }
  return refuse_unconnected_tasks(comm, err);
}

void ice_comm_stop(void) {
  if (mpi_is_running()) MPI_Finalize();
}

void ice_comm_abort(int exit_status) {
  if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, exit_status);
  _exit(exit_status);
}

#ifdef MPIX_CUDA_AWARE_SUPPORT
/* Open MPI 4 answers the query by how it was built, even where its settings turn the support off,
 * as conda-forge's do. */
static bool cuda_support_is_off(void) {
  int threading = 0, index = 0, count = 0;
  if (MPI_T_init_thread(MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) return false;
  int value = 1; /* wide enough for a C bool too, which is what Open MPI keeps */
  MPI_T_cvar_handle setting;
  if (MPI_T_cvar_get_index("opal_cuda_support", &index) == MPI_SUCCESS &&
      MPI_T_cvar_handle_alloc(index, NULL, &setting, &count) == MPI_SUCCESS) {
    value = 0;
    MPI_T_cvar_read(setting, &value);
    MPI_T_cvar_handle_free(&setting);
  }
  MPI_T_finalize();
  return !value;
}

bool ice_comm_is_cuda_aware(void) {
  return mpi_is_running() && MPIX_Query_cuda_support() && !cuda_support_is_off();
}
#else
bool ice_comm_is_cuda_aware(void) { return false; }
#endif
