/* A check of the mesh that costs next to nothing once each vertex knows its triangles. */
#include "domain/domain.h"

static ice_local next_vertex(const ice_domain *domain, ice_local k) {
  return ice_domain_element_from_corner(domain, domain->corners.member[k]).node[1];
}

/* All run counter-clockwise, so two that go on to the same vertex lie on one side of that edge.
 * Returns that vertex, or -1. */
static ice_local overlap_from(const ice_domain *domain, ice_local v) {
  const ice_local end = domain->corners.start[v + 1];
  for (ice_local a = domain->corners.start[v]; a < end; a++) {
    const ice_local next = next_vertex(domain, a);
    for (ice_local b = a + 1; b < end; b++)
      if (next_vertex(domain, b) == next) return next;
  }
  return -1;
}

ice_status ice_domain_check_overlaps(const ice_domain *domain, const char *source, ice_error *err) {
  ice_local bad = domain->n_owned;
#pragma omp parallel for reduction(min : bad)
  for (ice_local v = 0; v < domain->n_owned; v++)
    if (v < bad && overlap_from(domain, v) >= 0) bad = v;
  if (bad < domain->n_owned)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: two triangles overlap along the edge from vertex %" PRId64 " to %" PRId64
             " (counting from 0), at x = %g, y = %g; look there for a wrong index or a misplaced "
             "vertex",
             source, domain->node_id[bad], domain->node_id[overlap_from(domain, bad)],
             domain->position[bad].x, domain->position[bad].y);
  return ice_agree(domain->mesh->comm, err);
}
