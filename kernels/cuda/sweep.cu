/* The sweep, which streams the mesh through shared memory, one tile per block at a time. It runs at
 * a GPU's power limit, where each instruction saved raises the clock. */
#include "cuda/algebra.cuh"

namespace {

struct shared_tile {
  ice_vec2 *position, *velocity; /* for each vertex, the halo included */
  ice_vec2 *force;               /* for each slot */
  ice_vec2f *bound;              /* for each slot */
  double *partial_sums;          /* for each sum and warp */
};

constexpr int PARTIAL_SUMS = ICE_SWEEP_SUMS * MOST_THREADS / WARP;

/* Left to itself, the compiler derives this address again at each use. It has to keep one that has
 * been through a shuffle. */
__device__ char *shared_memory_in_a_register() {
  const uint32_t offset = (uint32_t)__cvta_generic_to_shared(shared_memory());
  return (char *)__cvta_shared_to_generic(__shfl_sync(~0U, offset, 0));
}

/* For whole warps. */
__device__ shared_tile carve_shared_memory(ice_tile_extent largest) {
  shared_tile s;
  s.position = (ice_vec2 *)shared_memory_in_a_register();
  s.velocity = s.position + (int)largest.nodes;
  s.force = s.velocity + (int)largest.nodes;
  s.bound = (ice_vec2f *)(s.force + (int)largest.slots);
  s.partial_sums = (double *)(s.bound + (int)largest.slots);
  return s;
}

__device__ void begin_staging(const ice_tiled &tiled, const ice_tile &tile,
                              const ice_vec2 *velocity, shared_tile s) {
  for (int v = threadIdx.x; v < tile.n_owned + tile.n_halo; v += blockDim.x) {
    const ice_local node = ice_tile_node(&tiled.plan, &tile, v);
    stage(&s.position[v], &tiled.position[node]);
    stage(&s.velocity[v], &velocity[node]);
  }
}

/* What is read once goes straight to registers. Asked for now, it is near when its turn comes. The
 * first round of triangles is already on its way. */
__device__ void prefetch_streams(const ice_tiled &tiled, const ice_laws &laws, ice_tile tile,
                                 const ice_sweep &sweep) {
  tile.first_element += blockDim.x;
  tile.n_elements -= blockDim.x;
  prefetch_elements(tiled, laws, tile);
  prefetch(tiled.plan.slots, tile.first_node, tile.n_owned);
  prefetch(tiled.load, tile.first_node, tile.n_owned);
  if (sweep.step) prefetch(sweep.step, tile.first_node, tile.n_owned);
}

/* A block can ask for nothing until it has its tile, and then its halo. So it fetches those for a
 * block that will start about when it ends. */
__device__ void prefetch_later_tile(const ice_tile_plan &plan, ice_local t, const ice_tile &tile) {
  constexpr int AHEAD = 600, USUAL_HALO = 72;
  if (t + AHEAD < plan.n_tiles) prefetch(plan.tiles, t + AHEAD, 1);
  const ice_local halo = tile.first_halo + AHEAD * USUAL_HALO;
  if (halo + 2 * USUAL_HALO < plan.n_halo) prefetch(plan.halo, halo, 2 * USUAL_HALO);
}

struct streamed_element {
  uint32_t corner[3];
  double stiffness;
  ice_drag drag[3];
  ice_shear shear;
};

__device__ streamed_element load_element(const ice_tiled &tiled, ice_laws laws, bool has_drag,
                                         uint32_t e) {
  streamed_element element = {};
  element.stiffness = __ldcs(&tiled.stiffness[e]);
  for (int i = 0; i < 3; i++) {
    element.corner[i] = __ldcs((const uint32_t *)&tiled.plan.corners[i][e]);
    if (!has_drag) continue;
    element.drag[i].strength = __ldcs(&tiled.strength[i][e]);
    if (laws.drag.form != ICE_DRAG_POWER) element.drag[i].limit = __ldcs(&tiled.limit[i][e]);
  }
  if (has_drag && laws.shears)
    element.shear = {__ldcs(&tiled.column_stiffness[e]), __ldcs(&tiled.gamma[e])};
  return element;
}

__device__ void resist(const ice_tiled &tiled, ice_laws laws, bool has_drag, ice_local e,
                       const streamed_element &element, shared_tile s) {
  ice_tile_corner corner[3];
  for (int i = 0; i < 3; i++)
    corner[i] = {(uint16_t)element.corner[i], (uint16_t)(element.corner[i] >> 16)};
  laws = ice_laws_at(&tiled, laws, e);

  const int a = corner[0].vertex, b = corner[1].vertex, c = corner[2].vertex;
  const ice_corner_vectors u = ice_vectors_at(s.velocity, a, b, c);
  const ice_shape shape = ice_triangle_shape(ice_vectors_at(s.position, a, b, c));
  const double floor = tiled.glacier.physics.strain_rate_floor;
  ice_resistance resistance = ice_membrane_resistance(shape, u, element.stiffness, laws.n, floor);
  if (has_drag && laws.shears)
    ice_add_whole_shear(&resistance, laws, element.shear, element.drag,
                        ice_strain_of(shape, u, laws.n, floor), u);
  if (has_drag && !laws.shears) ice_add_whole_drag(&resistance, laws.drag, element.drag, u);
  for (int i = 0; i < 3; i++) {
    if (corner[i].slot == ICE_NO_SLOT) continue;
    s.force[corner[i].slot] = {resistance.force.x.at[i], resistance.force.y.at[i]};
    s.bound[corner[i].slot] = {resistance.bound_x[i], resistance.bound_y[i]};
  }
}

/* Kept out of line, so that its many registers are not the concern of the common path. */
template <bool SHEARS>
__device__ __noinline__ void add_pieces(const ice_tiled &tiled, ice_local t,
                                        const ice_vec2 *velocity) {
  const shared_tile s = carve_shared_memory(tiled.plan.largest);
  const ice_tile &tile = tiled.plan.tiles[t];
  for (int k = threadIdx.x; k < tile.n_elements; k += blockDim.x) {
    ice_resistance drag;
    if (!ice_piecewise_resistance(&tiled, &tile, tile.first_element + k, SHEARS, velocity, &drag))
      continue;
    for (int i = 0; i < 3; i++) {
      const int slot = tiled.plan.corners[i][tile.first_element + k].slot;
      if (slot == ICE_NO_SLOT) continue;
      s.force[slot].x += drag.force.x.at[i];
      s.force[slot].y += drag.force.y.at[i];
      s.bound[slot].x += drag.bound_x[i];
      s.bound[slot].y += drag.bound_y[i];
    }
  }
}

struct streamed_vertex {
  ice_slot_run slots;
  ice_vec2 load;
  ice_vec2f step;
};

template <bool MEASURE>
__device__ streamed_vertex load_vertex(const ice_tiled &tiled, const ice_sweep &sweep,
                                       ice_local node) {
  return {tiled.plan.slots[node], tiled.load[node], ice_last_step(&sweep, node, MEASURE)};
}

__device__ void gather_and_relax(const ice_tiled &tiled, const ice_tile &tile,
                                 const ice_sweep &sweep, int v, const streamed_vertex &vertex,
                                 shared_tile s, double *sums) {
  const ice_local node = tile.first_node + v;
  const int32_t constraint = tile.content & ICE_HAS_CONSTRAINTS ? tiled.constraint[node] : ICE_FREE;
  ice_balance balance = {};
#pragma unroll 2
  for (int k = 0, slot = vertex.slots.first; k < vertex.slots.count; k++, slot += ICE_SLOT_STRIDE) {
    const ice_vec2 force = s.force[slot];
    const ice_vec2f bound = s.bound[slot];
    balance.residual = {balance.residual.x - force.x, balance.residual.y - force.y};
    balance.bound = {balance.bound.x + bound.x, balance.bound.y + bound.y};
  }
  balance.residual = {balance.residual.x + vertex.load.x, balance.residual.y + vertex.load.y};
  ice_relax_vertex(&sweep, node, s.velocity[v], vertex.step, balance, constraint, tiled.directions,
                   sums);
}

/* One iteration. A thread stages the same vertices that it later moves, and reads no other's after
 * the second barrier, so the next tile can be staged without a third. */
template <typename Laws, bool MEASURE>
__global__ void __launch_bounds__(MOST_THREADS,
                                  Laws::family == law_family::any || Laws::shears ? 2 : 4)
    sweep_tiles(const __grid_constant__ ice_tiled tiled, ice_laws given_laws, ice_sweep sweep,
                ice_exact_sum *totals, tile_range range) {
  ice_take_turn();
  const ice_laws laws = Laws::fix(given_laws);
  const shared_tile s = carve_shared_memory(tiled.plan.largest);
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = tiled.plan.tiles[t];
    if (!(tile.content & ICE_HAS_ICE)) continue;
    const bool has_drag = tile.content & ICE_HAS_DRAG;
    const ice_local end = tile.first_element + tile.n_elements;
    ice_local e = tile.first_element + threadIdx.x;
    begin_staging(tiled, tile, sweep.velocity, s);
    streamed_element element = load_element(tiled, laws, has_drag, min(e, end - 1));
    if (threadIdx.x + WARP >= blockDim.x) {
      prefetch_later_tile(tiled.plan, t, tile);
      prefetch_streams(tiled, laws, tile, sweep);
    }
    finish_staging();

    while (e < end) {
      resist(tiled, laws, has_drag, e, element, s);
      e += blockDim.x;
      if (e >= end) break;
      element = load_element(tiled, laws, has_drag, e);
    }
    if (Laws::pieces && (tile.content & ICE_HAS_PIECES))
      add_pieces<Laws::shears>(tiled, t, sweep.velocity);

    int v = threadIdx.x; /* whose loads are under way while the block meets */
    streamed_vertex vertex =
        load_vertex<MEASURE>(tiled, sweep, tile.first_node + min(v, tile.n_owned - 1));
    __syncthreads();

    double sums[ICE_SWEEP_SUMS] = {};
    while (v < tile.n_owned) {
      gather_and_relax(tiled, tile, sweep, v, vertex, s, MEASURE ? sums : nullptr);
      v += blockDim.x;
      if (v >= tile.n_owned) break;
      vertex = load_vertex<MEASURE>(tiled, sweep, tile.first_node + v);
    }
    if (MEASURE) add_to_totals<ICE_SWEEP_SUMS>(sums, s.partial_sums, totals);
  }
}

__global__ void report_tiles(const __grid_constant__ ice_tiled tiled, ice_face_quantity quantity,
                             const ice_vec2 *velocity, double *values, tile_range range) {
  ice_take_turn();
  const shared_tile s = carve_shared_memory(tiled.plan.largest);
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = tiled.plan.tiles[t];
    begin_staging(tiled, tile, velocity, s);
    finish_staging();
    for (int k = threadIdx.x; k < tile.n_elements; k += blockDim.x) {
      const ice_local e = tile.first_element + k;
      if (tiled.plan.face[e] < 0) continue; /* another tile reports it */
      const int a = tiled.plan.corners[0][e].vertex, b = tiled.plan.corners[1][e].vertex;
      const int c = tiled.plan.corners[2][e].vertex;
      values[tiled.plan.face[e]] =
          ice_face_value(&tiled.glacier, quantity, ice_tile_element(&tiled.plan, &tile, e),
                         ice_vectors_at(s.position, a, b, c), ice_vectors_at(s.velocity, a, b, c));
    }
    __syncthreads();
  }
}

int64_t sweep_bytes(ice_tile_extent largest) {
  return largest.nodes * 2 * (int64_t)sizeof(ice_vec2) +
         largest.slots * (int64_t)(sizeof(ice_vec2) + sizeof(ice_vec2f)) +
         PARTIAL_SUMS * (int64_t)sizeof(double);
}

} // namespace

int64_t ice_cuda_shared_bytes(ice_tile_extent largest) {
  return ice_max(sweep_bytes(largest),
                 ice_max(ice_cuda_jacobian_bytes(largest), ice_cuda_gather_bytes(largest)));
}

void ice_cuda_sweep(ice_operator *op, ice_tile_set tiles, const ice_sweep *sweep) {
  const ice_tile_plan &plan = op->tiled.plan;
  with_specialisation(op, [&](auto laws) {
    using Laws = decltype(laws);
    launch_tiles(op, sweep->measure ? sweep_tiles<Laws, true> : sweep_tiles<Laws, false>,
                 range_of(plan, tiles), sweep_bytes(plan.largest), op->tiled, op->laws, *sweep,
                 op->queue->sums);
  });
}

void ice_cuda_report(ice_operator *op, ice_face_quantity quantity, const ice_vec2 *velocity,
                     double *values) {
  const ice_tile_plan &plan = op->tiled.plan;
  launch_tiles(op, report_tiles, {0, plan.n_tiles}, sweep_bytes(plan.largest), op->tiled, quantity,
               velocity, values);
}
