#include "linalg/cg.h"

ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                           double reduction, int most, ice_interrupt interrupt,
                           ice_vec2 *correction, ice_error *err) {
  ice_system *system = hierarchy->system;
  const ice_local count = system->domain->n_owned;
  ice_cg job = {.correction = correction,
                .residual = ice_cycle_open(hierarchy),
                .direction = ice_system_allocate(system, sizeof(ice_vec2f)),
                .force = force,
                .factor = 1 / norm};
  ICE_EACH(system, begin_cg, &job, count);

  ice_cg_result done = {0, 1};
  for (double energy_before = INFINITY; done.left > reduction && done.iterations < most;) {
    job.response = job.preconditioned = ice_cycle(hierarchy);
    done.iterations++;
    ICE_EACH(system, residual_energy, &job, count);
    const double energy = ice_system_sum(system, err);
    if (!(energy > 0)) break;
    job.factor = energy / energy_before;
    energy_before = energy;
    ICE_EACH(system, turn_direction, &job, count);

    ice_matrix_pass(
        &hierarchy->finest.a, system, (float *)job.direction,
        (ice_pass){.gain = -1, .out = (float *)job.response, .row_sums = hierarchy->row_sums});
    ICE_EACH(system, direction_energy, &job, count);
    const double stiffness = ice_system_sum(system, err);
    /* Rounding can hide what little holds a stiff plate. The first direction still leads downhill,
     * so it is better than none. */
    const bool is_lost = !(stiffness > 0);
    if (is_lost && done.iterations > 1) break;
    job.factor = is_lost ? 1 : energy / stiffness;
    ICE_EACH(system, descend, &job, count);
    done.left = sqrt(ice_system_sum(system, err));
    if (is_lost || ice_interrupt_is_due(interrupt)) break;
  }

  ice_system_release(system, job.direction);
  return done;
}
