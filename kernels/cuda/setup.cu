/* What only set-up needs: its loops, and its sorts. CUDA loads a file's kernels when one of them is
 * first launched, so a mesh that the host sets up never pays for these. */
#include "cuda/loop.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace {

ICE_SETUP_LOOPS(ICE_DEFINE_KERNEL)
ICE_LONG_SETUP_LOOPS(ICE_DEFINE_KERNEL)

template <typename T> T *unset_array(ice_queue *queue, int64_t count) {
  return (T *)ice_cuda_allocate(queue, ICE_UNSET_MEMORY, count, sizeof(T));
}

__global__ void count_up(ice_local *items, ice_local count) {
  ice_take_turn();
  if (thread_index() < count) items[thread_index()] = (ice_local)thread_index();
}

/* Replaces the keys by an array of them in order, and returns where each of those came from. */
template <typename Key>
ice_local *sort_keys(ice_queue *queue, Key **keys, ice_local count, int key_bits) {
  cub::DoubleBuffer<Key> sorted(*keys, unset_array<Key>(queue, count));
  cub::DoubleBuffer<ice_local> items(unset_array<ice_local>(queue, count),
                                     unset_array<ice_local>(queue, count));
  ice_launch(queue, count_up, blocks_for(count), THREADS, 0, items.Current(), count);
  size_t bytes = 0;
  ICE_CUDA(queue, cub::DeviceRadixSort::SortPairs(nullptr, bytes, sorted, items, count, 0, key_bits,
                                                  queue->stream));
  void *scratch = unset_array<char>(queue, (int64_t)bytes);
  ICE_CUDA(queue, cub::DeviceRadixSort::SortPairs(scratch, bytes, sorted, items, count, 0, key_bits,
                                                  queue->stream));
  ice_cuda_release(queue, scratch);
  ice_cuda_release(queue, sorted.Alternate());
  ice_cuda_release(queue, items.Alternate());
  *keys = sorted.Current();
  return items.Current();
}

__global__ void clamp_groups(const ice_local *group_of, ice_local count, ice_local n_groups,
                             uint32_t *keys) {
  ice_take_turn();
  if (thread_index() < count) keys[thread_index()] = min(group_of[thread_index()], n_groups);
}

/* Place i starts each group that lies after the key before it, up to its own. */
__global__ void start_groups(const uint32_t *keys, ice_local count, ice_local n_groups,
                             ice_local *start) {
  ice_take_turn();
  const int64_t i = thread_index();
  if (i > count) return;
  const uint32_t last = i < count ? keys[i] : n_groups;
  for (uint32_t group = i ? keys[i - 1] + 1 : 0; group <= last; group++)
    start[group] = (ice_local)i;
}

} // namespace

ice_local *ice_cuda_order(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits) {
  ice_local *order = sort_keys(queue, &keys, count, key_bits);
  ice_cuda_release(queue, keys);
  return order;
}

ice_groups ice_cuda_group(ice_queue *queue, const ice_local *group_of, ice_local count,
                          ice_local n_groups) {
  uint32_t *keys = unset_array<uint32_t>(queue, count);
  ice_launch(queue, clamp_groups, blocks_for(count), THREADS, 0, group_of, count, n_groups, keys);
  ice_local *member = sort_keys(queue, &keys, count, 1 + ilogb(n_groups + 1.0));
  ice_cuda_trim(queue); /* see ice_builder_trim() */
  ice_local *start = unset_array<ice_local>(queue, n_groups + 1);
  ice_launch(queue, start_groups, blocks_for(count + 1), THREADS, 0, keys, count, n_groups, start);
  ice_cuda_release(queue, keys);
  return {start, member};
}

/* Long iterations are few, so small blocks spread them over the whole GPU. */
void ice_cuda_each_of_setup(ice_queue *queue, ice_loop loop, const void *job, ice_local count) {
  switch (loop) {
#define LAUNCH_LONG(name, job_type)                                                                \
  case ICE_LOOP_##name:                                                                            \
    return ice_launch(queue, loop_##name, (count + WARP - 1) / WARP, WARP, 0,                      \
                      *(const job_type *)job, count);
    ICE_SETUP_LOOPS(ICE_LAUNCH_KERNEL)
    ICE_LONG_SETUP_LOOPS(LAUNCH_LONG)
  default: return;
  }
}
