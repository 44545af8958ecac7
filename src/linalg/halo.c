#include "linalg/halo.h"

#include "base/memory.h"

ice_halo ice_halo_create(const ice_system *system, const int64_t *sent_before,
                         const int64_t *received_before, const ice_local *sent,
                         ice_local first_ghost) {
  const int ranks = system->comm->size;
  if (ranks == 1) return (ice_halo){.first_ghost = first_ghost};
  const ice_local n_sent = (ice_local)sent_before[ranks];
  return (ice_halo){ice_duplicate(sent_before, ranks + 1, sizeof *sent_before),
                    ice_duplicate(received_before, ranks + 1, sizeof *received_before),
                    n_sent,
                    (ice_local)received_before[ranks],
                    ice_duplicate(sent, n_sent, sizeof *sent),
                    ice_system_upload(system, sent, n_sent, sizeof *sent),
                    first_ghost};
}

ice_halo ice_halo_answering(const ice_system *system, const ice_route *route,
                            const ice_local *asked, ice_local first_ghost) {
  return ice_halo_create(system, route->received_before, route->sent_before, asked, first_ghost);
}

void ice_halo_free(const ice_system *system, ice_halo *halo) {
  free(halo->sent_before);
  free(halo->received_before);
  free(halo->sent);
  ice_system_release(system, halo->sent_there);
  *halo = (ice_halo){0};
}

void ice_halo_free_messages(ice_system *system) {
  if (system->messages.is_stand_in)
    free(system->messages.memory);
  else
    ice_system_release(system, system->messages.memory);
  system->messages.memory = NULL;
  system->messages.bytes = 0;
  system->messages.is_stand_in = false;
}

/* One buffer holds what goes out and then what comes in. A rank whose processor has failed must
 * still answer its neighbours, until they all learn of it; host memory then stands in. */
static void make_room_for_messages(ice_system *system, size_t bytes) {
  if (bytes <= system->messages.bytes && !system->messages.is_stand_in) return;
  ice_halo_free_messages(system);
  system->messages.bytes = 2 * bytes;
  system->messages.memory = system->backend->allocate(
      system->queue, system->direct ? ICE_EXPORTED_MEMORY : ICE_STAGING_MEMORY, 2, bytes);
  system->messages.is_stand_in = !system->messages.memory;
  if (system->messages.is_stand_in) system->messages.memory = ice_alloc(2, bytes);
}

static void post(ice_system *system, const ice_halo *halo, size_t size) {
  char *out = system->messages.memory;
  system->backend->wait_for_mark(system->queue);
  system->transit = ice_exchange_begin(system->comm, out, halo->sent_before,
                                       out + halo->n_sent * size, halo->received_before, size);
}

/* A GPU is given the work in between before the host turns to MPI; a CPU has to post first. */
void ice_halo_begin(ice_system *system, const ice_halo *halo, const void *array, size_t size) {
  if (halo->n_sent + halo->n_ghosts == 0) return;
  make_room_for_messages(system, (size_t)(halo->n_sent + halo->n_ghosts) * size);
  const ice_halo_packing packing = {array, halo->sent_there, (int)(size / sizeof(uint32_t)),
                                    (uint32_t *)system->messages.memory};
  ICE_EACH(system, pack_word, &packing, halo->n_sent * packing.words);
  system->backend->mark(system->queue);
  if (!system->backend->is_gpu) post(system, halo, size);
}

void ice_halo_end(ice_system *system, const ice_halo *halo, void *array, size_t size) {
  if (halo->n_sent + halo->n_ghosts == 0) return;
  if (system->backend->is_gpu) post(system, halo, size);
  ice_exchange_end(system->comm, system->transit);
  if (array)
    ice_system_copy(system, (char *)array + halo->first_ghost * size,
                    system->messages.memory + halo->n_sent * size, halo->n_ghosts * size);
}

void ice_halo_update(ice_system *system, const ice_halo *halo, void *array, size_t size) {
  ice_halo_begin(system, halo, array, size);
  ice_halo_end(system, halo, array, size);
}
