/* The sparse algebra of the back ends that work in host memory. */
#include "backend/algebra.h"
#include "backend/host.h"
#include "base/memory.h"

void ice_host_list_triangles(ice_operator *op, ice_local *triangles) {
  const ice_domain *domain = ((const ice_host_operator *)op)->domain;
  ice_copy_in_parallel(triangles, domain->triangles, domain->n_faces * sizeof *domain->triangles);
}
