#include "setup/processor.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <omp.h>
#include <stdio.h>

static ice_status open_backend(ice_processor *processor, const ice_backend *backend,
                               const ice_comm *comm, const ice_deck *deck, ice_error *err) {
  processor->backend = backend;
  backend->open(comm, deck->run.gpu - 1, &processor->device, err);
  return ice_agree(comm, err);
}

static int count_sharers(const ice_comm *comm, uint64_t identity) {
  uint64_t *all = ice_alloc(comm->size, sizeof *all);
  ice_comm_gather(comm, &identity, sizeof identity, all);
  int count = 0;
  for (int r = 0; r < comm->size; r++) count += all[r] == identity;
  free(all);
  return count;
}

static ice_status open_gpu(ice_processor *processor, const ice_comm *comm, const ice_deck *deck,
                           ice_error *err) {
  if (open_backend(processor, &ice_backend_cuda, comm, deck, err)) return err->status;
  ice_device *device = &processor->device;
  if (deck->run.shared_memory_limit)
    device->shared_bytes = ice_min(device->shared_bytes, deck->run.shared_memory_limit);
  processor->sharers = count_sharers(comm, device->identity);
  processor->most_sharers = processor->sharers;
  ice_comm_max(comm, &processor->most_sharers, 1);
  processor->direct_halos =
      deck->run.cuda_aware_mpi == ICE_SWITCH_ON ||
      (deck->run.cuda_aware_mpi == ICE_SWITCH_AUTO && comm->size > 1 && ice_comm_is_cuda_aware());
  return ICE_OK;
}

ice_status ice_processor_open(ice_processor *processor, const ice_comm *comm, const ice_deck *deck,
                              ice_error *err) {
  *processor = (ice_processor){.sharers = 1, .most_sharers = 1, .direct_halos = true};
  switch (deck->run.backend) {
  case ICE_BACKEND_REFERENCE:
    return open_backend(processor, &ice_backend_reference, comm, deck, err);
  case ICE_BACKEND_CPU: return open_backend(processor, &ice_backend_cpu, comm, deck, err);
  case ICE_BACKEND_CUDA:
    open_gpu(processor, comm, deck, err);
    return ice_error_prefix(err, "the cuda back end cannot run, so choose cpu or auto: ");
  default: break;
  }
  ice_error no_gpu = {0};
  if (!open_gpu(processor, comm, deck, &no_gpu)) return ICE_OK;
  snprintf(processor->fallback, sizeof processor->fallback, "%.300s", no_gpu.message);
  return open_backend(processor, &ice_backend_cpu, comm, deck, err);
}

bool ice_processor_may_be_gpu(const ice_deck *deck) {
  return ice_backend_cuda.wake &&
         (deck->run.backend == ICE_BACKEND_AUTO || deck->run.backend == ICE_BACKEND_CUDA);
}

static void *wake(void *context) {
  const ice_wakeup *wakeup = context;
  ice_backend_cuda.wake(wakeup->comm, wakeup->gpu);
  return NULL;
}

/* A team with a thread on every core would wait at each barrier for the one that shares its core.
 */
void ice_wakeup_begin(ice_wakeup *wakeup, const ice_comm *comm, const ice_deck *deck) {
  *wakeup = (ice_wakeup){comm, .gpu = deck->run.gpu - 1, .n_threads = omp_get_max_threads()};
  omp_set_num_threads(wakeup->n_threads - wakeup->n_threads / 8);
  wakeup->has_thread = pthread_create(&wakeup->thread, NULL, wake, wakeup) == 0;
}

void ice_wakeup_end(ice_wakeup *wakeup) {
  if (wakeup->has_thread) pthread_join(wakeup->thread, NULL);
  omp_set_num_threads(wakeup->n_threads);
}

void ice_processor_announce(const ice_processor *processor, const ice_comm *comm) {
  if (*processor->fallback) ice_say(comm->log, "Using the CPU, since %s.", processor->fallback);
  const char *name = processor->backend->name, *device = processor->device.description;
  if (comm->size == 1)
    ice_say(comm->log, "Back end: %s, %s", name, device);
  else
    ice_say(comm->log, "Back end: %s on %d ranks, each %s%s", name, comm->size, device,
            !processor->backend->is_gpu ? ""
            : processor->direct_halos   ? "; halos go through CUDA-aware MPI"
                                        : "; halos go through pinned memory");
  if (processor->most_sharers > 1)
    ice_warn(comm->log,
             "%s ranks share one GPU and take turns on it, which can be many times slower than one "
             "rank; start a rank for each GPU, as sbatch --gpus-per-task=1 does",
             ice_count(processor->most_sharers).text);
}
