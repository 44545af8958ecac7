/* A GPU that runs out of memory during set-up, at any of its allocations. Under mpirun it is that
 * of one rank. */
#include "random_domain.h"

#include "partition/plan.h"
#include "setup/mesh_check.h"
#include "setup/refine.h"

/* The host, with memory of its own. After a fault it does nothing, as backend.h asks. */
static struct {
  void *arrays[1000]; /* by their numbers, until they are released */
  int allocations, refused;
  bool has_failed;
} gpu;

static const ice_backend *const real = &ice_backend_host;

static void *own(void *array) {
  gpu.has_failed |= ++gpu.allocations == gpu.refused;
  assert_in_range(gpu.allocations, 1, ICE_COUNT(gpu.arrays) - 1);
  if (!gpu.has_failed) return gpu.arrays[gpu.allocations] = array;
  free(array);
  return NULL;
}

static void *allocate(ice_queue *queue, ice_memory_kind kind, int64_t count, size_t size) {
  return own(real->allocate(queue, kind, count, size));
}

static void release(ice_queue *queue, void *memory) {
  int i = gpu.allocations;
  while (i > 0 && gpu.arrays[i] != memory) i--;
  assert_true(i > 0);
  gpu.arrays[i] = NULL;
  real->release(queue, memory);
}

static void copy(ice_queue *queue, void *to, const void *from, size_t bytes) {
  if (!gpu.has_failed) real->copy(queue, to, from, bytes);
}

static void each(ice_queue *queue, ice_loop loop, const void *job, ice_local count, int grain) {
  if (!gpu.has_failed) real->each(queue, loop, job, count, grain);
}

static ice_local prefix_sum(ice_queue *queue, ice_local *values, ice_local count) {
  return gpu.has_failed ? 0 : real->prefix_sum(queue, values, count);
}

static ice_local *order(ice_queue *queue, uint64_t *keys, ice_local count, int key_bits) {
  if (gpu.has_failed) return NULL;
  ice_local *found = real->order(queue, ice_duplicate(keys, count, sizeof *keys), count, key_bits);
  release(queue, keys);
  return own(found);
}

static ice_groups group(ice_queue *queue, const ice_local *group_of, ice_local count,
                        ice_local n_groups) {
  if (gpu.has_failed) return (ice_groups){0};
  const ice_groups found = real->group(queue, group_of, count, n_groups);
  ice_local *start = own(found.start);
  return (ice_groups){start, own(found.member)};
}

static ice_status finish(ice_queue *queue, ice_exact_sum sums[ICE_SUMS], ice_error *err) {
  (void)queue, (void)sums;
  return gpu.has_failed ? ice_fail(err, ICE_SYSTEM_FAULT, "out of memory") : err->status;
}

static const ice_backend backend = {"fallible",           .tile_size = 16,          .is_gpu = true,
                                    .allocate = allocate, .release = release,       .copy = copy,
                                    .each = each,         .prefix_sum = prefix_sum, .order = order,
                                    .group = group,       .finish = finish};

/* Refuses the middle rank one allocation, unless that is number 0. Returns how many it asked for.
 */
static int64_t set_up_without(int allocation, ice_error *err) {
  memset(&gpu, 0, sizeof gpu);
  gpu.refused = ranks.rank == ranks.size / 2 ? allocation : 0;
  random_domain part = {.whole = random_rectangle(9, 7, 1)};
  spread_over_ranks(&part, 1);
  ice_mesh *mesh = &part.slabs;
  memcpy(ice_mesh_add_boundary(mesh, "side", 1)->edges, part.whole.triangles,
         sizeof(ice_global[2]));
  const ice_system builder = {&ranks, .backend = &backend};
  const ice_system *refiner = ranks.size == 1 ? &builder : &host;
  ice_tile_plan plan;
  if (!ice_mesh_check(refiner, mesh, "a mesh", false, err))
    ice_mesh_refine(refiner, mesh, &(ice_physics){0}, 2);
  if (!ice_system_finish(refiner, NULL, err) &&
      !ice_domain_create(&part.domain, &builder, mesh, backend.tile_size, err) &&
      !ice_plan_tiles(&plan, &builder, &backend, &(ice_device){0}, &part.domain, 0, err) &&
      !ice_domain_check_overlaps(&part.domain, &builder, "a mesh", err))
    ice_system_finish(&builder, NULL, err);
  ice_domain_free(&part.domain);
  ice_mesh_free(mesh);
  ice_mesh_free(&part.whole);
  for (int i = 0; i < ICE_COUNT(gpu.arrays); i++) free(gpu.arrays[i]); /* as a queue does */
  int64_t count = gpu.allocations;
  ice_comm_broadcast(&ranks, &count, sizeof count, ranks.size / 2);
  return count;
}

TEST(whichever_allocation_fails_every_rank_says_so) {
  ice_error err = {0};
  const int count = (int)set_up_without(0, &err);
  assert_string_equal(err.message, "");
  assert_true(count > 20);
  for (int allocation = 1; allocation <= count; allocation++) {
    err = (ice_error){0};
    set_up_without(allocation, &err);
    assert_string_equal(err.message, "out of memory");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(whichever_allocation_fails_every_rank_says_so)};
  return cmocka_run_group_tests(tests, join_ranks, leave_ranks);
}
