#include "evolve/signature.h"

#include "base/exact_sum.h"
#include "base/hash.h"

ice_checksum ice_checksum_of(const ice_mesh *mesh, ice_field field, bool by_root) {
  const ice_slab slab = ice_mesh_slab(mesh, field.location);
  ice_exact_sum totals[2] = {0};
#pragma omp parallel
  {
    ice_exact_sum own[2] = {0};
#pragma omp for
    for (ice_global i = 0; i < slab.count; i++) {
      const double value = by_root ? sqrt(ice_field_at(&field, i)) : ice_field_at(&field, i);
      if (value == 0 || !isfinite(value)) continue;
      const double term = (1 + ice_hash_fraction(ice_hash(0, slab.first + i))) * value;
      ice_exact_sum_add(&own[0], term);
      ice_exact_sum_add(&own[1], fabs(term));
    }
#pragma omp critical
    for (int k = 0; k < 2; k++) ice_exact_sum_merge(&totals[k], &own[k]);
  }
  for (int k = 0; k < 2; k++) ice_comm_sum(mesh->comm, totals[k].word, ICE_SUM_WORDS);
  return (ice_checksum){ice_exact_sum_value(&totals[0]), ice_exact_sum_value(&totals[1])};
}

double ice_signature(ice_checksum checksum) {
  return checksum.size > 0 ? checksum.sum / checksum.size + log(checksum.size) / M_PI : 0;
}
