#include "linalg/cg.h"

ice_cg_result ice_cg_solve(ice_hierarchy *hierarchy, const ice_vec2 *force, double norm,
                           double rtol, int max_iterations, ice_interrupt interrupt,
                           ice_vec2 *correction, ice_error *err) {
  ice_system *system = hierarchy->system;
  const ice_local count = system->domain->n_owned;
  ice_cg job = {.correction = correction,
                .residual = ice_cycle_open(hierarchy),
                .direction = ice_system_allocate(system, sizeof(ice_vec2f)),
                .force = force,
                .factor = 1 / norm};
  ICE_EACH(system, cg_begin, &job, count);

  ice_cg_result done = {.reduction = 1};
  for (double r_z_before = INFINITY; done.reduction > rtol && done.iterations < max_iterations;) {
    job.a_direction = job.preconditioned = ice_cycle(hierarchy);
    done.iterations++;
    ICE_EACH(system, cg_dot_r_z, &job, count);
    const double r_z = ice_system_sum(system, err);
    done.is_indefinite = r_z < 0;
    if (!(r_z > 0)) break;
    job.factor = r_z / r_z_before;
    r_z_before = r_z;
    ICE_EACH(system, cg_update_direction, &job, count);

    ice_matrix_pass(
        &hierarchy->finest.a, system, (float *)job.direction,
        (ice_pass){.gain = -1, .out = (float *)job.a_direction, .row_sums = hierarchy->row_sums});
    ICE_EACH(system, cg_dot_p_ap, &job, count);
    const double p_ap = ice_system_sum(system, err);
    /* Rounding can make the matrix of a stiff, barely held plate look singular. The first direction
     * is still one of descent, so it is better than none. */
    const bool broke_down = !(p_ap > 0);
    if (broke_down && done.iterations > 1) break;
    job.factor = broke_down ? 1 : r_z / p_ap;
    ICE_EACH(system, cg_update_solution, &job, count);
    done.reduction = sqrt(ice_system_sum(system, err));
    if (broke_down || ice_interrupt_is_due(interrupt)) break;
  }

  ice_system_release(system, job.direction);
  return done;
}
