/* What a communicator, and the MPI behind it, give this rank. */
#include "comm/comm.h"

#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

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

bool ice_mpi_is_running(void) {
  int started = 0, stopped = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&stopped);
  return started && !stopped;
}

ice_comm ice_comm_join(int handle) {
  ice_comm comm = {.handle = handle};
  MPI_Comm_rank(MPI_Comm_f2c(handle), &comm.rank);
  MPI_Comm_size(MPI_Comm_f2c(handle), &comm.size);
  MPI_Comm node;
  MPI_Comm_split_type(MPI_Comm_f2c(handle), MPI_COMM_TYPE_SHARED, comm.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &comm.node_rank);
  MPI_Comm_size(node, &comm.node_size);
  const int threads = fair_thread_count(node);
  if (!getenv("OMP_NUM_THREADS")) comm.threads = threads;
  MPI_Comm_free(&node);
  return comm;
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
  return ice_mpi_is_running() && MPIX_Query_cuda_support() && !cuda_support_is_off();
}
#else
bool ice_comm_is_cuda_aware(void) { return false; }
#endif
