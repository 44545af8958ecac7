/* Substeps, for the few cells that would not be stable over a whole step: the multirate method of
 * Constantinescu and Sandu (2007, J. Sci. Comput. 33, 239).
 *
 * Fast cells take a substep with each pair of stages. Slow ones take the whole step each time, from
 * its start, and end at the mean. As all cells weigh all stages alike, mass is conserved. A pair of
 * stages reaches four rings of vertices, so slow cells further out would only repeat themselves. */
#ifndef ICE_TRANSPORT_SUBSTEPS_H
#define ICE_TRANSPORT_SUBSTEPS_H

#include "transport/cell.h"

enum { ICE_SUBSTEP_REACH = 4, ICE_SUBSTEP_CHOICES = 6 };

/* Beyond the reach, one more than that. */
ICE_POINTWISE int ice_rings_from_fast(const ice_transport *transport, ice_local v) {
  return transport->substep < transport->step ? transport->rings[v] : ICE_SUBSTEP_REACH + 1;
}

/* The time that a stage stands for, in a cell so many rings away [s]. */
ICE_POINTWISE double ice_stage_weight(const ice_transport *transport, int rings) {
  return 0.5 * (rings > ICE_SUBSTEP_REACH ? transport->step : transport->substep);
}

/* Whether a cell so many rings away has nothing to do in this stage. */
ICE_POINTWISE bool ice_is_idle(const ice_transport *transport, int rings) {
  return transport->repeats && rings > ICE_SUBSTEP_REACH;
}

/* For each owned vertex: sum i counts the cells that would be fast with 2 << i substeps. */
ICE_POINTWISE void ice_count_fast(const ice_transport *transport, ice_local v, double *sums) {
  ICE_UNROLL
  for (int i = 0; i < ICE_SUBSTEP_CHOICES; i++)
    sums[i] += transport->cells[v].stable < (2 << i) * transport->substep;
}

/* For each owned vertex. */
ICE_POINTWISE void ice_mark_fast(const ice_transport *transport, ice_local v) {
  transport->rings[v] = transport->cells[v].stable < transport->step ? 0 : ICE_SUBSTEP_REACH + 1;
  if (v % transport->grain == 0) transport->repeating[v / transport->grain] = false;
}

/* For each owned vertex, for one ring after another. */
ICE_POINTWISE void ice_mark_ring(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  bool is_reached = transport->rings[v] < transport->ring;
  if (!is_reached) {
    for (ice_local k = sheet->corner_start[v]; k < sheet->corner_start[v + 1]; k++) {
      const ice_element element = ice_element_from(sheet, k);
      is_reached |= ice_atomic_load(&transport->rings[element.node[1]]) < transport->ring;
      is_reached |= ice_atomic_load(&transport->rings[element.node[2]]) < transport->ring;
    }
    if (is_reached) ice_atomic_store(&transport->rings[v], transport->ring);
  }
  if (is_reached && transport->ring == ICE_SUBSTEP_REACH)
    ice_atomic_store(&transport->repeating[v / transport->grain], true);
}

#endif
