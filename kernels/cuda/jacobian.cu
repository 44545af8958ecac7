/* Newton's matrix over the vertices, which is made and applied a tile at a time. A tile's rows lie
 * together, and their columns are its own vertices and its halo. */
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

__global__ void index_tiles(ice_tile_plan plan, ice_sparse matrix, tile_range range) {
  ice_take_turn();
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = plan.tiles[t];
    const ice_local end = matrix.start[tile.first_node + tile.n_owned];
    for (ice_local e = matrix.start[tile.first_node] + threadIdx.x; e < end; e += blockDim.x) {
      const ice_local column = matrix.column[e];
      int vertex = column - tile.first_node;
      if (vertex < 0 || vertex >= tile.n_owned)
        for (vertex = tile.n_owned; ice_tile_node(&plan, &tile, vertex) != column;) vertex++;
      matrix.within_tile[e] = (uint16_t)vertex;
    }
  }
}

/* An entry off the diagonal has two triangles at most, and two terms sum alike in either order. */
__device__ void add_to_entry(float *values, ice_local e, ice_block block) {
  const float4 all = {block.column[0][ICE_X], block.column[0][ICE_Y], block.column[1][ICE_X],
                      block.column[1][ICE_Y]};
#if __CUDA_ARCH__ >= 900
  atomicAdd((float4 *)values + e, all);
#else
  for (int i = 0; i < 4; i++) atomicAdd(values + 4 * (int64_t)e + i, (&all.x)[i]);
#endif
}

struct assembly_tile {
  ice_vec2 *position, *velocity, *before; /* for each vertex, the halo included */
  float3 *drag;                           /* for each slot: xx, yy and xy */
};

template <typename Laws>
__device__ void assemble_element(const ice_tiled &tiled, ice_laws laws, const ice_jacobian &job,
                                 const ice_tile &tile, ice_local e, assembly_tile s) {
  ice_tile_corner corner[3];
  for (int i = 0; i < 3; i++) corner[i] = tiled.plan.corners[i][e];
  const int a = corner[0].vertex, b = corner[1].vertex, c = corner[2].vertex;
  const ice_iterates velocity = {ice_vectors_at(s.velocity, a, b, c),
                                 ice_vectors_at(s.before, a, b, c), job.is_first};
  const ice_shape shape = ice_triangle_shape(ice_vectors_at(s.position, a, b, c));
  if (laws.n.kind == ICE_EXPONENT_ANY && tiled.inverse_n) laws.n.inverse = tiled.inverse_n[e];
  ice_tangent tangent = ice_start_tangent(&job, e, shape, &velocity, tiled.stiffness[e], laws.n,
                                          tiled.glacier.physics.strain_rate_floor);
  ice_add_tiled_drag_tangent(&tangent, &tiled, &tile, e, laws.drag, Laws::pieces, &job, shape,
                             &velocity);
  ICE_UNROLL
  for (int i = 0; i < 3; i++) {
    if (corner[i].slot == ICE_NO_SLOT) continue;
    const ice_block drag = ice_drag_block(tangent.drag[i]);
    s.drag[corner[i].slot] = {drag.column[0][ICE_X], drag.column[1][ICE_Y], drag.column[0][ICE_Y]};
    const ice_local *start = job.matrix.start + tile.first_node + corner[i].vertex;
    ice_local to_next = 0, to_last = 0;
    for (ice_local k = start[0], end = start[1]; k < end; k++) {
      const int column = job.matrix.within_tile[k];
      to_next = column == corner[(i + 1) % 3].vertex ? k : to_next;
      to_last = column == corner[(i + 2) % 3].vertex ? k : to_last;
    }
    add_to_entry(job.matrix.value, to_next, ice_block_of(tangent.to_next[i]));
    add_to_entry(job.matrix.value, to_last,
                 ice_block_transpose(ice_block_of(tangent.to_next[(i + 2) % 3])));
  }
}

template <typename Laws>
__global__ void __launch_bounds__(MOST_THREADS, 2)
    assemble_tiles(const __grid_constant__ ice_tiled tiled, ice_laws given_laws,
                   const __grid_constant__ ice_jacobian job, tile_range range) {
  ice_take_turn();
  const ice_laws laws = specialise<Laws::family>(given_laws);
  assembly_tile s;
  s.position = (ice_vec2 *)shared_memory();
  s.velocity = s.position + tiled.plan.largest.nodes;
  s.before = s.velocity + tiled.plan.largest.nodes;
  s.drag = (float3 *)(s.before + tiled.plan.largest.nodes);
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = tiled.plan.tiles[t];
    for (int v = threadIdx.x; v < tile.n_owned + tile.n_halo; v += blockDim.x) {
      const ice_local node = ice_tile_node(&tiled.plan, &tile, v);
      stage(&s.position[v], &tiled.position[node]);
      stage(&s.velocity[v], &job.velocity[node]);
      stage(&s.before[v], &job.before[node]);
    }
    const ice_local end = job.matrix.start[tile.first_node + tile.n_owned];
    for (ice_local e = job.matrix.start[tile.first_node] + threadIdx.x; e < end; e += blockDim.x)
      ice_entry_store(&job.matrix, e, ICE_FINE, ice_no_block());
    finish_staging();

    for (int k = threadIdx.x; k < tile.n_elements; k += blockDim.x)
      assemble_element<Laws>(tiled, laws, job, tile, tile.first_element + k, s);
    __syncthreads();

    for (int v = threadIdx.x; v < tile.n_owned; v += blockDim.x) {
      const ice_slot_run run = tiled.plan.slots[tile.first_node + v];
      float4 sum = {0, 0, 0, 0};
      for (int k = 0; k < run.count; k++) {
        const float3 drag = s.drag[run.first + k * ICE_SLOT_STRIDE];
        sum = {sum.x + drag.x, sum.y + drag.z, sum.z + drag.z, sum.w + drag.y};
      }
      ((float4 *)job.row_sums)[tile.first_node + v] = sum;
    }
  }
}

/* Columns are staged in runs of 16 bytes. */
constexpr int COLUMNS_AT_ONCE = sizeof(uint4) / sizeof(uint16_t);

/* A vertex has an entry for itself, one for each slot, and on the rim of the mesh one more. */
int entries_to_stage(ice_tile_extent largest) {
  return (int)(largest.slots + largest.nodes + 2 * COLUMNS_AT_ONCE) & -COLUMNS_AT_ONCE;
}

__device__ void pass_row(const ice_pass &pass, ice_local row, const ice_vec2f *x, int v,
                         const float *values, const uint16_t *columns, int first, int end) {
  ice_motion origin;
  ice_motion sum = ice_pass_begin_fine_row(&pass, row, ice_motion_load(&x->x, v, 2), &origin);
#pragma unroll 4
  for (int e = first; e < end; e++)
    sum = ice_block_apply(sum, ice_block_load(values, e, 2, 2),
                          ice_motion_add(ice_motion_load(&x->x, columns[e], 2), -1, origin), 2);
  ice_pass_finish_row(&pass, row, sum, 2);
}

#if __CUDA_ARCH__ == 750
constexpr int PASS_BLOCKS = 4; /* a T4's multiprocessor holds only 1024 threads */
#else
constexpr int PASS_BLOCKS = 5;
#endif

/* A tile's entries are staged too: a thread takes a row, but a warp should read consecutive bytes.
 * The rare tile with more than `room` of them reads them where they are. */
__global__ void __launch_bounds__(MOST_THREADS, PASS_BLOCKS)
    pass_tiles(ice_tile_plan plan, const __grid_constant__ ice_pass pass, int room,
               tile_range range) {
  ice_take_turn();
  float4 *values = (float4 *)shared_memory();
  uint16_t *columns = (uint16_t *)(values + room);
  ice_vec2f *x = (ice_vec2f *)(columns + room);
  const ice_sparse &m = pass.matrix;
  for (ice_local t = range.first + blockIdx.x; t < range.end; t += gridDim.x) {
    const ice_tile tile = plan.tiles[t];
    const ice_local first = m.start[tile.first_node] & -COLUMNS_AT_ONCE;
    const int count = m.start[tile.first_node + tile.n_owned] - first;
    prefetch(m.start, tile.first_node, tile.n_owned);
    if (pass.b) prefetch((const ice_vec2f *)pass.b, tile.first_node, tile.n_owned);
    if (pass.inverse || pass.row_sums)
      prefetch((const float4 *)(pass.inverse ? pass.inverse : pass.row_sums), tile.first_node,
               tile.n_owned);
    if (count <= room) {
      for (int e = threadIdx.x; e < count; e += blockDim.x)
        stage(&values[e], (const float4 *)m.value + first + e);
      for (int e = threadIdx.x * COLUMNS_AT_ONCE; e < count; e += blockDim.x * COLUMNS_AT_ONCE)
        stage((uint4 *)&columns[e], (const uint4 *)&m.within_tile[first + e]);
    }
    for (int v = threadIdx.x; v < tile.n_owned + tile.n_halo; v += blockDim.x)
      stage(&x[v], (const ice_vec2f *)pass.x + ice_tile_node(&plan, &tile, v));
    finish_staging();

    for (int v = threadIdx.x; v < tile.n_owned; v += blockDim.x) {
      const ice_local row = tile.first_node + v, begin = m.start[row], end = m.start[row + 1];
      if (count <= room)
        pass_row(pass, row, x, v, &values->x, columns, begin - first, end - first);
      else
        pass_row(pass, row, x, v, m.value, m.within_tile, begin, end);
    }
    __syncthreads();
  }
}

int64_t assembly_bytes(ice_tile_extent largest) {
  return largest.nodes * 3 * (int64_t)sizeof(ice_vec2) + largest.slots * (int64_t)sizeof(float3);
}

int64_t pass_bytes(ice_tile_extent largest) {
  return entries_to_stage(largest) * (int64_t)(sizeof(float4) + sizeof(uint16_t)) +
         largest.nodes * (int64_t)sizeof(ice_vec2f);
}

tile_range all_tiles(const ice_operator *op) { return {0, op->tiled.plan.n_tiles}; }

} // namespace

int64_t ice_cuda_jacobian_bytes(ice_tile_extent largest) {
  return ice_max(assembly_bytes(largest), pass_bytes(largest));
}

void ice_cuda_list_triangles(ice_operator *op, ice_local *triangles) {
  launch_tiles(op, list_triangles, all_tiles(op), 0, op->tiled.plan, triangles);
}

void ice_cuda_index_tiles(ice_operator *op, const ice_sparse *matrix) {
  launch_tiles(op, index_tiles, all_tiles(op), 0, op->tiled.plan, *matrix);
}

void ice_cuda_assemble(ice_operator *op, const ice_jacobian *job) {
  with_specialisation(op, [&](auto laws) {
    launch_tiles(op, assemble_tiles<decltype(laws)>, all_tiles(op),
                 assembly_bytes(op->tiled.plan.largest), op->tiled, op->laws, *job);
  });
}

void ice_cuda_pass_tiles(ice_operator *op, ice_tile_set tiles, const ice_pass *pass) {
  const ice_tile_plan &plan = op->tiled.plan;
  launch_tiles(op, pass_tiles, range_of(plan, tiles), pass_bytes(plan.largest), plan, *pass,
               entries_to_stage(plan.largest));
}
