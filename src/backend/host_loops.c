/* The loops of backend/loops.h, for the back ends that work in host memory. Each thread has its own
 * copy of the job, which the compiler knows that no store can change. */
#include "backend/host.h"
#include "base/memory.h"

#include <omp.h>

#define IN_PARALLEL _Pragma("omp parallel if (count > ICE_WORTH_THREADS)")
#define SHARED_OUT _Pragma("omp for nowait")

#define DEFINE_LOOP(name, job_type)                                                                \
  static void loop_##name(ice_queue *queue, const void *given, ice_local count, int grain) {       \
    (void)queue, (void)grain;                                                                      \
    IN_PARALLEL {                                                                                  \
      const job_type job = *(const job_type *)given;                                               \
      SHARED_OUT for (ice_local i = 0; i < count; i++) ice_##name(&job, i);                        \
    }                                                                                              \
  }

/* Set-up's work is uneven: the first vertices have most of the edges. So threads take `run`
 * iterations at a time, as they come free. Long runs keep them on huge pages of their own. */
#define DEFINE_LOOP_IN_RUNS(name, job_type, shortest)                                              \
  static void loop_##name(ice_queue *queue, const void *given, ice_local count, int grain) {       \
    (void)queue, (void)grain;                                                                      \
    const int64_t run = ice_max(shortest, count / 8 / omp_get_max_threads());                      \
    _Pragma("omp parallel if (count > run)") {                                                     \
      const job_type job = *(const job_type *)given;                                               \
      _Pragma("omp for schedule(dynamic, run) nowait") for (ice_local i = 0; i < count; i++)       \
          ice_##name(&job, i);                                                                     \
    }                                                                                              \
  }
#define DEFINE_SETUP_LOOP(name, job_type) DEFINE_LOOP_IN_RUNS(name, job_type, ICE_WORTH_THREADS)
#define DEFINE_LONG_LOOP(name, job_type) DEFINE_LOOP_IN_RUNS(name, job_type, 1)

#define ICE_DEFINE_SUMS(name, job_type, n_sums, add_terms)                                         \
  static void loop_##name(ice_queue *queue, const void *given, ice_local count, int grain) {       \
    IN_PARALLEL {                                                                                  \
      const job_type job = *(const job_type *)given;                                               \
      SHARED_OUT for (ice_local first = 0; first < count; first += grain) {                        \
        const ice_local end = (ice_local)ice_min(first + grain, count);                            \
        double sums[n_sums] = {0};                                                                 \
        for (ice_local i = first; i < end; i++) (add_terms);                                       \
        ice_host_add_sums(queue, sums, n_sums);                                                    \
      }                                                                                            \
    }                                                                                              \
  }

ICE_LOOPS(DEFINE_LOOP)
ICE_SETUP_LOOPS(DEFINE_SETUP_LOOP)
ICE_LONG_SETUP_LOOPS(DEFINE_LONG_LOOP)
ICE_SUMMED_LOOPS(ICE_DEFINE_SUMMED_LOOP)
ICE_TALLIED_LOOPS(ICE_DEFINE_TALLIED_LOOP)

void ice_host_each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
#define NAME_LOOP(name, ...) loop_##name,
  static void (*const loops[])(ice_queue *, const void *, ice_local, int) = {
      ICE_LOOPS(NAME_LOOP) ICE_SUMMED_LOOPS(NAME_LOOP) ICE_TALLIED_LOOPS(NAME_LOOP)
          ICE_SETUP_LOOPS(NAME_LOOP) ICE_LONG_SETUP_LOOPS(NAME_LOOP)};
  loops[loop](queue, job, count, grain);
}

/* A thread stages a tile in memory of its own, which stays in its cache. */
#define DEFINE_TILED(name, job_type, n_sums)                                                       \
  static void tiled_##name(const ice_host_operator *host, const ice_tile_plan *plan,               \
                           const void *given, const int32_t *only) {                               \
    const int64_t room = plan->largest.nodes;                                                      \
    ice_##name##_corner *all_corners =                                                             \
        ice_alloc(omp_get_max_threads() * room, sizeof *all_corners);                              \
    ice_##name##_ring *all_rings = ice_alloc(omp_get_max_threads() * room, sizeof *all_rings);     \
    _Pragma("omp parallel if (plan->n_tiles > 1)") {                                               \
      const job_type job = *(const job_type *)given;                                               \
      ice_##name##_corner *corners = all_corners + omp_get_thread_num() * room;                    \
      ice_##name##_ring *rings = all_rings + omp_get_thread_num() * room;                          \
      _Pragma("omp for schedule(guided) nowait") for (ice_local t = 0; t < plan->n_tiles; t++) {   \
        const ice_tile tile = plan->tiles[t];                                                      \
        if (only && !only[tile.first_node / plan->size]) continue;                                 \
        for (int v = 0; v < tile.n_owned + tile.n_halo; v++)                                       \
          corners[v] = ice_##name##_stage(&job, ice_tile_node(plan, &tile, v));                    \
        memset(rings, 0, (tile.n_owned + tile.n_halo) * sizeof *rings);                            \
        for (ice_local e = tile.first_element; e < tile.first_element + tile.n_elements; e++) {    \
          const int at[3] = {plan->corners[0][e].vertex, plan->corners[1][e].vertex,               \
                             plan->corners[2][e].vertex};                                          \
          const ice_##name##_corner *own[3] = {&corners[at[0]], &corners[at[1]], &corners[at[2]]}; \
          const ice_local f = ice_tile_face(plan, e);                                              \
          const ice_##name##_face face =                                                           \
              ice_##name##_cross(&job, f, host->sheet->glacier.ice_mask[f], own);                  \
          ICE_UNROLL for (int i = 0; i < 3; i++) ice_##name##_add(&rings[at[i]], &face, i);        \
        }                                                                                          \
        double sums[ICE_SUMS] = {0};                                                               \
        for (int v = 0; v < tile.n_owned; v++)                                                     \
          ice_##name##_finish(&job, tile.first_node + v, &corners[v], rings[v], sums);             \
        ice_host_add_sums(host->queue, sums, n_sums);                                              \
      }                                                                                            \
    }                                                                                              \
    free(all_rings);                                                                               \
    free(all_corners);                                                                             \
  }

#define DEFINE_UNTILED(name, job_type, n_sums)                                                     \
  static void untiled_##name(const ice_host_operator *host, const ice_tile_plan *plan,             \
                             const void *job, const int32_t *only) {                               \
    (void)plan;                                                                                    \
    const ice_sheet *sheet = host->sheet;                                                          \
    for (ice_local v = 0; v < sheet->n_owned; v++) {                                               \
      if (only && !only[v / host->domain->grain]) continue;                                        \
      double sums[ICE_SUMS] = {0};                                                                 \
      ICE_GATHER_ALONE(name, job, sheet, v, sums);                                                 \
      ice_host_add_sums(host->queue, sums, n_sums);                                                \
    }                                                                                              \
  }

ICE_TILE_LOOPS(DEFINE_TILED)
ICE_TILE_LOOPS(DEFINE_UNTILED)

void ice_host_gather(const ice_host_operator *host, const ice_tile_plan *plan, ice_tile_loop loop,
                     const void *job, const int32_t *only) {
#define NAME_BOTH(name, ...) {untiled_##name, tiled_##name},
  static void (*const loops[][2])(const ice_host_operator *, const ice_tile_plan *, const void *,
                                  const int32_t *) = {ICE_TILE_LOOPS(NAME_BOTH)};
  loops[loop][plan != NULL](host, plan, job, only);
}
