/* What must hold of the division of any mesh among any number of ranks. */
#include "random_domain.h"

#include "partition/order.h"

/* One rank's order is the measure, so this also shows that each vertex has just one owner. */
TEST(ranks_own_consecutive_whole_tiles_of_one_curve) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    const ice_domain *domain = &part.domain;
    int64_t total = domain->n_owned;
    ice_comm_sum(&ranks, &total, 1);
    assert_int_equal(total, part.whole.nodes.total);
    assert_int_equal(domain->first, ice_comm_sum_before(&ranks, domain->n_owned));
    assert_true(domain->first % part.tile_size == 0 || domain->first == total);
    ice_system alone = ice_builder_on_host(part.whole.comm);
    ice_global *position = ice_curve_create(&alone, &part.whole).position;
    for (ice_local v = 0; v < domain->n_owned; v++)
      assert_int_equal(position[domain->node_id[v]], domain->first + v);
    free(position);
  }
}

/* A vertex with ice counts as four without. */
TEST(work_is_even_to_within_a_tile) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    const double *thickness = part.whole.fields[ICE_FIELD_THICKNESS].values;
    double all = 0, mine = 0;
    for (ice_global v = 0; v < part.whole.nodes.total; v++) all += thickness[v] > 0 ? 4 : 1;
    for (ice_local v = 0; v < part.domain.n_owned; v++)
      mine += thickness[part.domain.node_id[v]] > 0 ? 4 : 1;
    assert_true(fabs(mine - all / ranks.size) <= 4 * part.tile_size + 1);
  }
}

TEST(a_rank_has_just_the_triangles_and_ghosts_that_touch_its_vertices) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    const ice_domain *domain = &part.domain;
    ice_local *local = ice_alloc(part.whole.nodes.total, sizeof *local); /* plus one */
    for (ice_local v = 0; v < domain->n_nodes; v++) {
      assert_int_equal(local[domain->node_id[v]], 0);
      local[domain->node_id[v]] = v + 1;
    }
    bool *used = ice_alloc(domain->n_nodes, sizeof *used);
    ice_local f = 0;
    for (ice_global face = 0; face < part.whole.faces.total; face++) {
      const ice_global *corner = part.whole.triangles[face];
      bool touches = false;
      for (int i = 0; i < 3; i++)
        touches |= local[corner[i]] && local[corner[i]] <= domain->n_owned;
      if (!touches) continue;
      assert_true(f < domain->n_faces && domain->face_id[f] == face);
      const bool turned = mesh_twice_area(&part.whole, face) < 0;
      for (int i = 0; i < 3; i++) {
        assert_int_equal(domain->triangles[f][i] + 1, local[corner[turned ? (3 - i) % 3 : i]]);
        used[domain->triangles[f][i]] = true;
      }
      f++;
    }
    assert_int_equal(f, domain->n_faces);
    for (ice_local v = 0; v < domain->n_nodes; v++) assert_true(used[v]);
    free(used);
    free(local);
  }
}

TEST(ghosts_get_the_values_of_their_owners) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    ice_domain *domain = &part.domain;
    ice_vec2 *position = ice_alloc(domain->n_nodes, sizeof *position);
    memcpy(position, domain->position, domain->n_owned * sizeof *position);
    ice_domain_update_ghosts(domain, position, sizeof *position);
    for (ice_local v = 0; v < domain->n_nodes; v++) {
      const ice_global id = domain->node_id[v];
      assert_true(position[v].x == part.whole.x[id] && position[v].y == part.whole.y[id]);
    }
    free(position);
  }
}

TEST(values_go_from_the_slabs_to_the_domain_and_back) {
  FOR_EACH_RANDOM_DOMAIN(part) {
    for (int faces = 0; faces < 2; faces++) {
      const ice_location location = faces ? ICE_AT_FACES : ICE_AT_NODES;
      const ice_slab slab = ice_mesh_slab(&part.slabs, location);
      ice_global *ids = ice_alloc(slab.count, sizeof *ids);
      for (ice_global i = 0; i < slab.count; i++) ids[i] = slab.first + i;
      ice_global *there = ice_domain_read(&part.domain, location, ids, sizeof *ids);
      assert_memory_equal(there, faces ? part.domain.face_id : part.domain.node_id,
                          (faces ? part.domain.n_faces : part.domain.n_nodes) * sizeof *ids);
      ice_global *back = ice_domain_write(&part.domain, location, there, sizeof *ids);
      assert_memory_equal(back, ids, slab.count * sizeof *ids);
      free(back);
      free(ids);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ranks_own_consecutive_whole_tiles_of_one_curve),
      cmocka_unit_test(work_is_even_to_within_a_tile),
      cmocka_unit_test(a_rank_has_just_the_triangles_and_ghosts_that_touch_its_vertices),
      cmocka_unit_test(ghosts_get_the_values_of_their_owners),
      cmocka_unit_test(values_go_from_the_slabs_to_the_domain_and_back),
  };
  return cmocka_run_group_tests(tests, join_ranks, leave_ranks);
}
