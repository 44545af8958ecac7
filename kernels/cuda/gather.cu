/* The loops of backend/loops.h that stream the mesh through shared memory. A block stages a tile's
 * vertices, works out its triangles, and then gathers those at the owned vertices. */
#include "cuda/tile.cuh"

namespace {

#define DEFINE_TRAITS(name, job_type, n_sums)                                                      \
  struct name##_loop {                                                                             \
    using job = job_type;                                                                          \
    using corner = ice_##name##_corner;                                                            \
    using face = ice_##name##_face;                                                                \
    using ring = ice_##name##_ring;                                                                \
    static constexpr int sums = n_sums;                                                            \
    template <typename... A> __device__ static corner stage(A... a) {                              \
      return ice_##name##_stage(a...);                                                             \
    }                                                                                              \
    template <typename... A> __device__ static face cross(A... a) {                                \
      return ice_##name##_cross(a...);                                                             \
    }                                                                                              \
    template <typename... A> __device__ static void add(A... a) { ice_##name##_add(a...); }        \
    template <typename... A> __device__ static void finish(A... a) { ice_##name##_finish(a...); }  \
  };
ICE_TILE_LOOPS(DEFINE_TRAITS)

constexpr int PARTIAL_SUMS = ICE_SUMS * MOST_THREADS / WARP;

template <typename Loop> int64_t bytes_for(ice_tile_extent largest) {
  return PARTIAL_SUMS * (int64_t)sizeof(double) +
         largest.nodes * (int64_t)sizeof(typename Loop::corner) +
         largest.elements * (int64_t)sizeof(typename Loop::face) +
         largest.slots * (int64_t)sizeof(uint16_t);
}

constexpr int EARLY_ROUNDS = 3;

struct element {
  ice_local face;
  ice_tile_corner corner[3];
};

/* Past the end of the tile, its last. */
__device__ element load_element(const ice_tile_plan &plan, const ice_tile &tile, int k) {
  const ice_local e = tile.first_element + max(min(k, tile.n_elements - 1), 0);
  return {ice_tile_face(&plan, e), {plan.corners[0][e], plan.corners[1][e], plan.corners[2][e]}};
}

/* This waits in the place of its triangle's outcome. */
struct __attribute__((may_alias)) noted_element {
  ice_local face;
  uint16_t vertex[3];
  bool has_ice;
};

/* A slot says whose corner it is, as 4 * triangle + corner. Holding what that corner gets would
 * take twice the memory. */
template <typename Loop>
__global__ void __launch_bounds__(MOST_THREADS, 3)
    gather_tiles(const __grid_constant__ ice_tile_plan plan,
                 const __grid_constant__ typename Loop::job job, const bool *ice_mask,
                 const int32_t *only, ice_exact_sum *totals, tile_range range) {
  ice_take_turn();
  double *partial_sums = (double *)shared_memory();
  auto *corners = (typename Loop::corner *)(partial_sums + PARTIAL_SUMS);
  auto *faces = (typename Loop::face *)(corners + (int)plan.largest.nodes);
  uint16_t *slots = (uint16_t *)(faces + (int)plan.largest.elements);
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = plan.tiles[t];
    if (only && !only[tile.first_node / plan.size]) continue;
    /* What the first rounds of triangles need travels with the vertices. */
    element early[EARLY_ROUNDS];
    ICE_UNROLL
    for (int round = 0; round < EARLY_ROUNDS; round++)
      early[round] = load_element(plan, tile, threadIdx.x + round * blockDim.x);
    prefetch(plan.slots, tile.first_node, tile.n_owned);
    for (int v = threadIdx.x; v < tile.n_owned + tile.n_halo; v += blockDim.x)
      corners[v] = Loop::stage(&job, ice_tile_node(&plan, &tile, v));
    const auto note = [&](int k, const element &e) {
      if (k >= tile.n_elements) return;
      *(noted_element *)&faces[k] = {
          e.face, {e.corner[0].vertex, e.corner[1].vertex, e.corner[2].vertex}, ice_mask[e.face]};
      ICE_UNROLL
      for (int i = 0; i < 3; i++)
        if (e.corner[i].slot != ICE_NO_SLOT) slots[e.corner[i].slot] = (uint16_t)(4 * k + i);
    };
    ICE_UNROLL
    for (int round = 0; round < EARLY_ROUNDS; round++)
      note(threadIdx.x + round * blockDim.x, early[round]);
    for (int k = threadIdx.x + EARLY_ROUNDS * blockDim.x; k < tile.n_elements; k += blockDim.x)
      note(k, load_element(plan, tile, k));
    __syncthreads();

    for (int k = threadIdx.x; k < tile.n_elements; k += blockDim.x) {
      const noted_element e = *(noted_element *)&faces[k];
      const typename Loop::corner *own[3] = {&corners[e.vertex[0]], &corners[e.vertex[1]],
                                             &corners[e.vertex[2]]};
      faces[k] = Loop::cross(&job, e.face, e.has_ice, own);
    }
    __syncthreads();

    double sums[ICE_SUMS] = {};
    for (int v = threadIdx.x; v < tile.n_owned; v += blockDim.x) {
      const ice_slot_run run = plan.slots[tile.first_node + v];
      typename Loop::ring ring = {};
      for (int k = 0; k < run.count; k++) {
        const int of = slots[run.first + k * ICE_SLOT_STRIDE];
        Loop::add(&ring, &faces[of / 4], of % 4);
      }
      Loop::finish(&job, tile.first_node + v, &corners[v], ring, sums);
    }
    if constexpr (Loop::sums > 0) add_to_totals<Loop::sums>(sums, partial_sums, totals);
    if (t + gridDim.x < range.end) __syncthreads();
  }
}

} // namespace

int64_t ice_cuda_gather_bytes(ice_tile_extent largest) {
  int64_t most = 0;
#define TAKE_MOST(name, ...) most = ice_max(most, bytes_for<name##_loop>(largest));
  ICE_TILE_LOOPS(TAKE_MOST)
  return most;
}

void ice_cuda_gather(ice_operator *op, ice_tile_loop loop, const void *job, const int32_t *only) {
  const ice_tile_plan &plan = op->tiled.plan;
  switch (loop) {
#define LAUNCH(name, job_type, n_sums)                                                             \
  case ICE_LOOP_##name:                                                                            \
    return launch_tiles(op, gather_tiles<name##_loop>, {0, plan.n_tiles},                          \
                        bytes_for<name##_loop>(plan.largest), plan, *(const job_type *)job,        \
                        op->sheet->glacier.ice_mask, only, op->queue->sums);
    ICE_TILE_LOOPS(LAUNCH)
  }
}
