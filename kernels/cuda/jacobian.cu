/* The Jacobian, which is assembled a tile at a time. A tile's rows lie together. */
#include "cuda/algebra.cuh"

namespace {

__global__ void list_triangles(ice_tile_plan plan, ice_local *triangles, tile_range range) {
  ice_take_turn();
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = plan.tiles[t];
    for (int k = threadIdx.x; k < tile.n_elements; k += blockDim.x) {
      const ice_element element = ice_tile_element(&plan, &tile, tile.first_element + k);
      for (int i = 0; i < 3; i++) triangles[3 * element.face + i] = element.node[i];
    }
  }
}

struct assembly_tile {
  ice_vec2 *position, *velocity, *before; /* for each vertex, the halo included */
  float4 *values;                         /* for each entry, if the tile has no more than `room` */
  ice_local *columns;
  float3 *drag;     /* for each slot: xx, yy and xy */
  float *drag_yx;   /* likewise, if the ice shears */
  ice_local *node;  /* for each vertex, its number in the domain */
  ice_local *start; /* of each row, and then their end */
};

__device__ assembly_tile carve_shared_memory(ice_tile_extent largest, int room, bool shears) {
  assembly_tile s;
  s.position = (ice_vec2 *)shared_memory();
  s.velocity = s.position + (int)largest.nodes;
  s.before = s.velocity + (int)largest.nodes;
  s.values = (float4 *)(s.before + (int)largest.nodes);
  s.columns = (ice_local *)(s.values + room);
  s.drag = (float3 *)(s.columns + room);
  s.drag_yx = (float *)(s.drag + (int)largest.slots);
  s.node = (ice_local *)(s.drag_yx + (shears ? (int)largest.slots : 0));
  s.start = s.node + (int)largest.nodes;
  return s;
}

int64_t assembly_bytes(ice_tile_extent largest, int room, bool shears) {
  return (largest.nodes + 1) * (int64_t)(3 * sizeof(ice_vec2) + 2 * sizeof(ice_local)) +
         largest.slots * (int64_t)(sizeof(float3) + shears * sizeof(float)) +
         room * (int64_t)(sizeof(float4) + sizeof(ice_local));
}

/* Returns the matrix as it then lies, with the tile's entries cleared. */
__device__ ice_sparse stage_tile(const ice_tiled &tiled, const ice_laws &laws, const ice_tile &tile,
                                 const ice_jacobian &job, int room, assembly_tile s) {
  ice_sparse matrix = job.matrix;
  const ice_local first = matrix.start[tile.first_node];
  const int count = matrix.start[tile.first_node + tile.n_owned] - first;
  prefetch_elements(tiled, laws, tile);
  for (int i = 0; i < ICE_DUALS; i++)
    if (job.duals[i]) prefetch(job.duals[i], tile.first_element, tile.n_elements);
  prefetch(tiled.plan.slots, tile.first_node, tile.n_owned);
  for (int v = threadIdx.x; v <= tile.n_owned; v += blockDim.x)
    stage(&s.start[v], &matrix.start[tile.first_node + v]);
  for (int v = threadIdx.x; v < tile.n_owned + tile.n_halo; v += blockDim.x) {
    const ice_local node = s.node[v] = ice_tile_node(&tiled.plan, &tile, v);
    stage(&s.position[v], &tiled.position[node]);
    stage(&s.velocity[v], &job.velocity[node]);
    stage(&s.before[v], &job.before[node]);
  }
  matrix.start = s.start - tile.first_node;
  if (count <= room) {
    for (int e = threadIdx.x; e < count; e += blockDim.x)
      stage(&s.columns[e], &matrix.column[first + e]);
    matrix.column = s.columns - first;
    matrix.value = (float *)(s.values - first);
  }
  for (int e = threadIdx.x; e < count; e += blockDim.x)
    ice_entry_store(&matrix, first + e, ICE_FINE, ice_no_block());
  finish_staging();
  return matrix;
}

/* What a triangle adds to the entries of its sides, from each corner to the next and back. */
struct side_entries {
  ice_block to_next[3];
  ice_local forward[3], back[3]; /* -1 in a row of another tile */
};

template <typename Laws>
__device__ void find_tangent(const ice_tiled &tiled, ice_laws laws, const ice_jacobian &job,
                             const ice_local *columns, const ice_tile &tile, ice_local e,
                             assembly_tile s, side_entries &sides) {
  ice_tile_corner corner[3];
  for (int i = 0; i < 3; i++) corner[i] = tiled.plan.corners[i][e];
  const int a = corner[0].vertex, b = corner[1].vertex, c = corner[2].vertex;
  const ice_iterates velocity = {ice_vectors_at(s.velocity, a, b, c),
                                 ice_vectors_at(s.before, a, b, c), job.is_first};
  const ice_shape shape = ice_triangle_shape(ice_vectors_at(s.position, a, b, c));
  laws = ice_laws_at(&tiled, laws, e);
  ice_tangent tangent = ice_start_tangent(&job, e, shape, &velocity, tiled.stiffness[e], laws.n,
                                          tiled.glacier.physics.strain_rate_floor);
  ice_add_tiled_drag_tangent(&tangent, &tiled, &tile, e, laws, Laws::pieces, &job, shape,
                             &velocity);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    sides.to_next[i] = ice_block_of(tangent.to_next[i]);
    if (corner[i].slot == ICE_NO_SLOT) continue;
    const ice_block drag = ice_block_of(ice_row_sum(&tangent, i));
    s.drag[corner[i].slot] = {drag.column[0][ICE_X], drag.column[1][ICE_Y], drag.column[1][ICE_X]};
    if (Laws::shears) s.drag_yx[corner[i].slot] = drag.column[0][ICE_Y];
    const ice_local next = s.node[corner[(i + 1) % 3].vertex];
    const ice_local last = s.node[corner[(i + 2) % 3].vertex];
    const ice_local *start = s.start + corner[i].vertex;
#pragma unroll 2
    for (ice_local k = start[0] + 1, end = start[1]; k < end; k++) {
      const ice_local column = columns[k];
      if (column == next) sides.forward[i] = k;
      if (column == last) sides.back[(i + 2) % 3] = k;
    }
  }
}

/* A side has one triangle at most on its left, and one on its right. So the entries of one
 * direction can be added to all at once, and their two terms sum alike in either order. */
template <typename Laws>
__global__ void __launch_bounds__(TRIANGLE_THREADS, Laws::shears ? 1 : 2)
    assemble_tiles(const __grid_constant__ ice_tiled tiled, ice_laws given_laws,
                   const __grid_constant__ ice_jacobian job, int room, tile_range range) {
  ice_take_turn();
  const ice_laws laws = Laws::fix(given_laws);
  const assembly_tile s = carve_shared_memory(tiled.plan.largest, room, Laws::shears);
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = tiled.plan.tiles[t];
    const ice_sparse matrix = stage_tile(tiled, laws, tile, job, room, s);
    for (int k = threadIdx.x; k - (int)threadIdx.x < tile.n_elements; k += blockDim.x) {
      side_entries sides = {{}, {-1, -1, -1}, {-1, -1, -1}};
      if (k < tile.n_elements)
        find_tangent<Laws>(tiled, laws, job, matrix.column, tile, tile.first_element + k, s, sides);
      ICE_UNROLL
      for (int i = 0; i < 3; i++)
        if (sides.forward[i] >= 0)
          ice_add_to_block(matrix.value, sides.forward[i], sides.to_next[i]);
      __syncthreads();
      ICE_UNROLL
      for (int i = 0; i < 3; i++)
        if (sides.back[i] >= 0)
          ice_add_to_block(matrix.value, sides.back[i], ice_block_transpose(sides.to_next[i]));
      __syncthreads();
    }

    for (int v = threadIdx.x; v < tile.n_owned; v += blockDim.x) {
      const ice_slot_run run = tiled.plan.slots[tile.first_node + v];
      ice_block sum = ice_no_block();
      for (int k = 0; k < run.count; k++) {
        const int slot = run.first + k * ICE_SLOT_STRIDE;
        const float3 drag = s.drag[slot];
        const float yx = Laws::shears ? s.drag_yx[slot] : drag.z;
        sum = ice_block_add(sum, 1, {{{drag.x, yx}, {drag.z, drag.y}}});
      }
      ice_finish_row(&job, &matrix, tile.first_node + v, sum);
    }
    __syncthreads();
    if (matrix.value != job.matrix.value)
      for (int e = threadIdx.x; e < s.start[tile.n_owned] - s.start[0]; e += blockDim.x)
        ((float4 *)job.matrix.value)[s.start[0] + e] = s.values[e];
    __syncthreads();
  }
}

tile_range all_tiles(const ice_operator *op) { return {0, op->tiled.plan.n_tiles}; }

} // namespace

int64_t ice_cuda_jacobian_bytes(ice_tile_extent largest) {
  return assembly_bytes(largest, 0, true);
}

void ice_cuda_list_triangles(ice_operator *op, ice_local *triangles) {
  launch_tiles(op, list_triangles, all_tiles(op), 0, op->tiled.plan, triangles);
}

/* An even mesh has seven entries to a row. */
void ice_cuda_assemble(ice_operator *op, const ice_jacobian *job) {
  const ice_tile_plan &plan = op->tiled.plan;
  const bool shears = op->laws.shears;
  const int room = assembly_bytes(plan.largest, 8 * plan.size, shears) <= op->queue->shared_bytes
                       ? 8 * plan.size
                       : 0;
  with_specialisation(op, [&](auto laws) {
    launch_tiles<TRIANGLE_THREADS>(op, assemble_tiles<decltype(laws)>, all_tiles(op),
                                   assembly_bytes(plan.largest, room, shears), op->tiled, op->laws,
                                   *job, room);
  });
}
