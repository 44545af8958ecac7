/* Tiles for a made-up GPU. */
#include "random_mesh.h"

#include "partition/plan.h"
#include "partition/subdomain.h"
#include "partition/tiles.h"

static int64_t shared_bytes(ice_tile_extent largest) {
  return 32 * largest.nodes + 24 * largest.slots;
}

static const ice_backend backend = {"made up", .tile_size = 1024, .shared_bytes = shared_bytes};

typedef struct {
  ice_error err;
  int size;
  int64_t wanted; /* by the tiles of the first size that was tried */
  int64_t taken;
} outcome;

static outcome plan_for(ice_mesh mesh, int64_t available, int requested) {
  const ice_device device = {"a small GPU", .shared_bytes = available};
  const int first_size = ice_first_tile_size(&backend, requested);
  ice_system host = ice_builder_on_host(mesh.comm);
  ice_domain domain;
  ice_domain_create(&domain, &host, &mesh, first_size, &(ice_error){0});
  const ice_tiling outline = ice_tiles_outline(&host, &domain, first_size);
  outcome o = {.wanted = shared_bytes(outline.plan.largest)};
  ice_tiles_drop(&host, &outline);

  ice_tile_plan plan;
  ice_plan_tiles(&plan, &host, &backend, &device, &domain, requested, &o.err);
  o.size = plan.size;
  o.taken = shared_bytes(plan.largest);
  ice_tiles_free(&plan);
  ice_domain_free(&domain);
  ice_mesh_free(&mesh);
  return o;
}

static outcome plan_square(int cells, int64_t available, int requested) {
  return plan_for(random_rectangle(cells, cells, 1), available, requested);
}

TEST(an_automatic_size_is_the_largest_that_fits) {
  const outcome o = plan_square(60, 49152, 0);
  assert_int_equal(o.err.status, ICE_OK);
  assert_in_range(o.taken, 1, 49152);
  assert_int_equal(plan_square(60, 49152, 2 * o.size).err.status, ICE_BAD_INPUT);
  assert_int_equal(plan_square(60, 1000000, 0).size, backend.tile_size);
}

TEST(a_requested_size_that_does_not_fit_is_refused_with_the_numbers) {
  const outcome o = plan_square(60, 49152, 1000);
  assert_int_equal(o.err.status, ICE_BAD_INPUT);
  char *wanted = ice_text_format("1000 vertices want %" PRId64 " bytes", o.wanted);
  assert_contains(o.err.message, wanted);
  assert_contains(o.err.message, "49152 bytes available on a small GPU");
  assert_contains(o.err.message, "smaller solver.tile_size");
  free(wanted);

  assert_int_equal(plan_square(60, o.wanted, 1000).size, 1000);
  assert_int_equal(plan_square(60, o.wanted - 1, 1000).err.status, ICE_BAD_INPUT);
}

TEST(shared_memory_does_not_grow_with_the_mesh) {
  const int64_t small = plan_square(60, 1000000, 128).taken;
  assert_in_range(plan_square(240, 1000000, 128).taken, 1, small + small / 5);
}

TEST(a_vertex_with_50_triangles_fits_49152_bytes) {
  const outcome o = plan_for(random_wheel(50, 30, 1), 49152, 0);
  assert_int_equal(o.err.status, ICE_OK);
  assert_in_range(o.taken, 1, 49152);
}

TEST(a_vertex_too_busy_for_any_tile_is_refused) {
  const outcome o = plan_for(random_wheel(3000, 1, 1), 49152, 0);
  assert_int_equal(o.err.status, ICE_BAD_INPUT);
  assert_contains(o.err.message, "use the cpu back end");
}

TEST(tiles_too_large_for_their_indices_are_refused) {
  const outcome o = plan_square(260, INT64_MAX, 65536);
  assert_int_equal(o.err.status, ICE_BAD_INPUT);
  assert_contains(o.err.message, "16-bit indices");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_automatic_size_is_the_largest_that_fits),
      cmocka_unit_test(a_requested_size_that_does_not_fit_is_refused_with_the_numbers),
      cmocka_unit_test(shared_memory_does_not_grow_with_the_mesh),
      cmocka_unit_test(a_vertex_with_50_triangles_fits_49152_bytes),
      cmocka_unit_test(a_vertex_too_busy_for_any_tile_is_refused),
      cmocka_unit_test(tiles_too_large_for_their_indices_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
