/* The calling threads of all ranks meet many times a second. They tell each other which members
 * have ended and what room they have, and so all deal out the next members alike. */
#include "ensemble/dispatch.h"

#include "base/clock.h"
#include "base/file_lock.h"
#include "base/memory.h"
#include "base/memory_guard.h"
#include "base/memory_limits.h"

#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { FILES_PER_MEMBER = 8 }; /* that it may have open at once, with its locks */

typedef struct {
  const ice_dispatch *dispatch;
  int cores; /* 0 if the seat is free */
  locale_t locale;
  pthread_t thread;
  bool has_thread;
  atomic_bool has_ended;
  ice_member_outcome outcome;
} seat;

/* What a rank has left. */
typedef struct {
  int cores, seats, n_running;
  ice_memory_need memory;
} room;

typedef struct {
  const ice_dispatch *dispatch;
  seat *seats;
  room whole;
  int next; /* in the queue */
} dealer;

static ice_memory_need need_of(const ice_dispatch *dispatch, int index) {
  const ice_member *member = &dispatch->members->items[index];
  return dispatch->processor->backend->is_gpu ? member->on_gpu : member->on_cpu;
}

static room measure_room(const ice_dispatch *dispatch) {
  const ice_processor *processor = dispatch->processor;
  const int cores = omp_get_max_threads();
  const bool is_bound = cores > 1 && omp_get_proc_bind() != omp_proc_bind_false;
  if (is_bound && dispatch->count > dispatch->comm->size)
    ice_warn(dispatch->comm->log,
             "members run one at a time, since OpenMP would bind them all to the same cores; unset "
             "OMP_PROC_BIND and OMP_PLACES");
  const double host =
      fmin(ice_memory_available() / dispatch->comm->node_size, ice_memory_allowance());
  const int64_t by_files = ice_max(1, sysconf(_SC_OPEN_MAX) / FILES_PER_MEMBER);
  return (room){cores, is_bound ? 1 : (int)ice_min(cores, by_files),
                .memory = {host, processor->device.free_bytes / processor->sharers}};
}

static void take(room *left, int cores, ice_memory_need need) {
  left->cores -= cores;
  left->seats--;
  left->n_running++;
  left->memory.host -= need.host;
  left->memory.gpu -= need.gpu;
}

/* One that is too large for any company runs alone, and finds out for itself whether it fits. */
static bool admits(const room *left, ice_memory_need need) {
  return left->n_running == 0 || (left->cores > 0 && left->seats > 0 &&
                                  need.host <= left->memory.host && need.gpu <= left->memory.gpu);
}

static ice_status work(void *taken, ice_error *err) {
  seat *s = taken;
  s->dispatch->work(s->dispatch->data, &s->outcome);
  return err->status;
}

static void *sit(void *taken) {
  seat *s = taken;
  const double began = ice_clock();
  uselocale(s->locale);
  omp_set_num_threads(s->cores);
  if (!ice_memory_guard(work, s, &s->outcome.ending))
    ice_file_lock_suspend(); /* for good, if a file was open */
  s->outcome.seconds = ice_clock() - began;
  s->has_ended = true;
  return NULL;
}

static void start(dealer *d, int member, int cores) {
  seat *s = d->seats;
  while (s->cores) s++;
  *s = (seat){d->dispatch, cores, uselocale((locale_t)0), .outcome.member = member};
  const int fault = pthread_create(&s->thread, NULL, sit, s);
  s->has_thread = !fault;
  if (!fault) return;
  ice_fail(&s->outcome.ending, ICE_SYSTEM_FAULT,
           "no thread could be started (%s); raise the ulimit, or lower OMP_NUM_THREADS",
           strerror(fault));
  s->has_ended = true;
}

static void vacate(seat *s) {
  if (s->has_thread) pthread_join(s->thread, NULL);
  s->has_thread = false;
  s->cores = 0;
}

/* Collective. Returns the room that this rank then has. */
static room collect(dealer *d) {
  const ice_dispatch *dispatch = d->dispatch;
  room left = d->whole;
  int64_t count = 0;
  ice_member_outcome *outcomes = ice_alloc(0, sizeof *outcomes);
  for (seat *s = d->seats; s < d->seats + d->whole.seats; s++) {
    if (!s->cores) continue;
    if (s->has_ended) {
      vacate(s);
      outcomes = ice_resize(outcomes, count + 1, sizeof *outcomes);
      outcomes[count++] = s->outcome;
    } else {
      take(&left, s->cores, need_of(dispatch, s->outcome.member));
    }
  }
  if (ice_comm_any(dispatch->comm, count > 0))
    outcomes = ice_comm_gather_lists(dispatch->comm, outcomes, &count, sizeof *outcomes);
  for (int64_t i = 0; i < count; i++) dispatch->ended(dispatch->data, &outcomes[i]);
  free(outcomes);
  return left;
}

/* Each member goes to the rank with the most free cores. Those that a rank gets at once share all
 * its free cores, so that a few large members still use the whole machine. */
static void deal(dealer *d, room *rooms) {
  const ice_dispatch *dispatch = d->dispatch;
  const int rank = dispatch->comm->rank;
  int *own = ice_alloc(d->whole.seats, sizeof *own), count = 0;
  const int cores = rooms[rank].cores;
  for (; d->next < dispatch->count; d->next++) {
    const ice_memory_need need = need_of(dispatch, dispatch->queue[d->next]);
    int best = -1;
    for (int r = 0; r < dispatch->comm->size; r++)
      if (admits(&rooms[r], need) && (best < 0 || rooms[r].cores > rooms[best].cores)) best = r;
    if (best < 0) break;
    take(&rooms[best], 1, need);
    if (best == rank) own[count++] = dispatch->queue[d->next];
  }
  for (int i = 0; i < count; i++) start(d, own[i], (cores + i) / count);
  free(own);
}

static void deal_to_the_end(dealer *d) {
  const ice_dispatch *dispatch = d->dispatch;
  const ice_comm *comm = dispatch->comm;
  const struct timespec pause = {.tv_nsec = comm->size > 1 ? 20000000 : 2000000};
  room *rooms = ice_alloc(comm->size, sizeof *rooms);
  for (int n_running = -1; n_running;) {
    const room left = collect(d);
    ice_comm_gather(comm, &left, sizeof left, rooms);
    if (dispatch->may_start(dispatch->data)) deal(d, rooms);
    const bool is_first = n_running < 0;
    n_running = 0;
    for (int r = 0; r < comm->size; r++) n_running += rooms[r].n_running;
    if (is_first && n_running)
      ice_say(comm->log, "Starting %d at once%s", n_running,
              d->next < dispatch->count ? ", as many as the cores and the memory allow" : "");
    if (n_running) nanosleep(&pause, NULL);
  }
  free(rooms);
}

/* The members read from the caller's stack, so they must end first even if memory runs out. */
void ice_dispatch_members(const ice_dispatch *dispatch) {
  dealer d = {dispatch, .whole = measure_room(dispatch)};
  d.seats = ice_alloc(d.whole.seats, sizeof *d.seats);
  size_t shortage = 0;
  ICE_NOTING_SHORTAGE(&shortage, deal_to_the_end(&d));
  for (int i = 0; i < d.whole.seats; i++) vacate(&d.seats[i]);
  free(d.seats);
  if (shortage) ice_memory_run_out(shortage);
}
