/* What must hold of the tile plan of any mesh, on any number of ranks. */
#include "random_domain.h"

#include "partition/tiles.h"

#include <omp.h>

typedef void property(const ice_tile_plan *plan, const ice_domain *domain);

static void assert_of_random_plans(property *check) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    for (int for_shared_memory = 0; for_shared_memory < 2; for_shared_memory++) {
      ice_tile_plan plan = ice_tiles_fill(
          &host, ice_tiles_outline(&host, &part.domain, part.tile_size), for_shared_memory);
      assert_int_equal(plan.slots != NULL, for_shared_memory);
      check(&plan, &part.domain);
      ice_tiles_free(&plan);
    }
  }
}

#define PROPERTY(name)                                                                             \
  static property name##_in;                                                                       \
  TEST(name) { assert_of_random_plans(name##_in); }                                                \
  static void name##_in(const ice_tile_plan *plan, const ice_domain *domain)

/* Loops of `tile` over the plan, and of `e` over that tile. */
#define FOR_EACH_TILE                                                                              \
  for (const ice_tile *tile = plan->tiles; tile < plan->tiles + plan->n_tiles; tile++)
#define FOR_EACH_ELEMENT                                                                           \
  for (ice_local e = tile->first_element; e < tile->first_element + tile->n_elements; e++)

static bool owns(const ice_tile *tile, ice_local node) {
  return node >= tile->first_node && node < tile->first_node + tile->n_owned;
}

static ice_local face_of(const ice_tile_plan *plan, ice_local e) {
  return plan->face[e] < 0 ? ~plan->face[e] : plan->face[e];
}

PROPERTY(each_vertex_has_one_owner) {
  int *owners = ice_alloc(domain->n_owned, sizeof *owners);
  FOR_EACH_TILE {
    assert_int_equal(tile->n_owned, ice_min(plan->size, domain->n_owned - tile->first_node));
    for (int v = 0; v < tile->n_owned; v++) owners[ice_tile_node(plan, tile, v)]++;
  }
  for (ice_local v = 0; v < domain->n_owned; v++) assert_int_equal(owners[v], 1);
  free(owners);
}

PROPERTY(a_tile_lists_once_each_triangle_that_touches_it) {
  FOR_EACH_TILE {
    int *listed = ice_alloc(domain->n_faces, sizeof *listed);
    FOR_EACH_ELEMENT listed[face_of(plan, e)]++;
    for (ice_local f = 0; f < domain->n_faces; f++) {
      const ice_local *node = domain->triangles[f];
      assert_int_equal(listed[f],
                       owns(tile, node[0]) || owns(tile, node[1]) || owns(tile, node[2]));
    }
    free(listed);
  }
}

PROPERTY(elements_are_their_triangles_and_run_counter_clockwise) {
  FOR_EACH_TILE FOR_EACH_ELEMENT {
    const ice_local *node = domain->triangles[face_of(plan, e)];
    ice_local found[3];
    int turn = 0;
    for (int i = 0; i < 3; i++) {
      assert_true(plan->corners[i][e].vertex < tile->n_owned + tile->n_halo);
      found[i] = ice_tile_node(plan, tile, plan->corners[i][e].vertex);
      if (node[i] == found[0]) turn = i;
    }
    for (int i = 0; i < 3; i++) assert_int_equal(found[i], node[(turn + i) % 3]);
    assert_true(ice_domain_shape(domain, face_of(plan, e)).twice_area > 0);
  }
}

PROPERTY(a_halo_holds_nothing_twice_and_nothing_unused) {
  FOR_EACH_TILE {
    int *state = ice_alloc(domain->n_nodes, sizeof *state);
    enum { USED = 1, SEEN };
    FOR_EACH_ELEMENT {
      for (int i = 0; i < 3; i++) state[domain->triangles[face_of(plan, e)][i]] = USED;
    }
    for (int v = 0; v < tile->n_owned + tile->n_halo; v++) {
      assert_int_equal(state[ice_tile_node(plan, tile, v)], USED);
      state[ice_tile_node(plan, tile, v)] = SEEN;
    }
    free(state);
  }
}

PROPERTY(each_face_is_reported_by_one_tile) {
  int *reports = ice_alloc(domain->n_faces, sizeof *reports);
  FOR_EACH_TILE FOR_EACH_ELEMENT reports[face_of(plan, e)] += plan->face[e] >= 0;
  for (ice_local f = 0; f < domain->n_faces; f++)
    assert_int_equal(reports[f], domain->triangles[f][0] < domain->n_owned);
  free(reports);
}

/* The other tiles are swept while the ghosts are still on their way. */
PROPERTY(just_the_first_tiles_read_ghosts) {
  FOR_EACH_TILE {
    bool reads_ghosts = false;
    for (int v = 0; v < tile->n_owned + tile->n_halo; v++)
      reads_ghosts |= ice_tile_node(plan, tile, v) >= domain->n_owned;
    assert_int_equal(reads_ghosts, tile - plan->tiles < plan->n_border);
  }
}

/* Two corners in one slot would be a race, and a slot gathered but not written is garbage. */
PROPERTY(a_vertex_gathers_just_the_slots_that_its_corners_write) {
  if (!plan->slots) return;
  FOR_EACH_TILE {
    int *written_for = ice_alloc(tile->n_slots, sizeof *written_for); /* the vertex, plus one */
    FOR_EACH_ELEMENT {
      for (int i = 0; i < 3; i++) {
        const ice_tile_corner corner = plan->corners[i][e];
        assert_int_equal(corner.slot == ICE_NO_SLOT, corner.vertex >= tile->n_owned);
        if (corner.slot == ICE_NO_SLOT) continue;
        assert_true(corner.slot < tile->n_slots && !written_for[corner.slot]);
        written_for[corner.slot] = corner.vertex + 1;
      }
    }
    for (int v = 0; v < tile->n_owned; v++) {
      const ice_slot_run run = plan->slots[tile->first_node + v];
      const ice_local *start = &domain->corners.start[tile->first_node + v];
      assert_int_equal(run.count, start[1] - start[0]);
      for (int k = 0; k < run.count; k++)
        assert_int_equal(written_for[run.first + k * ICE_SLOT_STRIDE], v + 1);
    }
    free(written_for);
  }
}

PROPERTY(tiles_are_aligned_apart_and_within_the_largest) {
  ice_tile_extent largest = {0};
  ice_local end_of_elements = 0, end_of_halo = 0;
  FOR_EACH_TILE {
    assert_int_equal(tile->first_element % ICE_ELEMENT_ALIGN, 0);
    assert_true(tile->first_element >= end_of_elements && tile->first_halo >= end_of_halo);
    end_of_elements = tile->first_element + tile->n_elements;
    end_of_halo = tile->first_halo + tile->n_halo;
    largest = (ice_tile_extent){ice_max(largest.nodes, tile->n_owned + tile->n_halo),
                                ice_max(largest.elements, tile->n_elements),
                                ice_max(largest.slots, tile->n_slots)};
  }
  assert_true(end_of_elements <= plan->n_elements && end_of_halo <= plan->n_halo);
  int64_t of_all_ranks[] = {largest.nodes, largest.elements, largest.slots};
  ice_comm_max(domain->mesh->comm, of_all_ranks, ICE_COUNT(of_all_ranks));
  assert_memory_equal(of_all_ranks, &plan->largest, sizeof largest);
}

PROPERTY(the_number_of_threads_does_not_matter) {
  const int threads = omp_get_max_threads();
  omp_set_num_threads(threads + 1);
  ice_tile_plan again =
      ice_tiles_fill(&host, ice_tiles_outline(&host, domain, plan->size), plan->slots != NULL);
  omp_set_num_threads(threads);
  assert_memory_equal(again.halo, plan->halo, plan->n_halo * sizeof *plan->halo);
  for (int i = 0; i < 3; i++)
    assert_memory_equal(again.corners[i], plan->corners[i],
                        plan->n_elements * sizeof **plan->corners);
  ice_tiles_free(&again);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_vertex_has_one_owner),
      cmocka_unit_test(a_tile_lists_once_each_triangle_that_touches_it),
      cmocka_unit_test(elements_are_their_triangles_and_run_counter_clockwise),
      cmocka_unit_test(a_halo_holds_nothing_twice_and_nothing_unused),
      cmocka_unit_test(each_face_is_reported_by_one_tile),
      cmocka_unit_test(just_the_first_tiles_read_ghosts),
      cmocka_unit_test(a_vertex_gathers_just_the_slots_that_its_corners_write),
      cmocka_unit_test(tiles_are_aligned_apart_and_within_the_largest),
      cmocka_unit_test(the_number_of_threads_does_not_matter),
  };
  return cmocka_run_group_tests(tests, join_ranks, leave_ranks);
}
