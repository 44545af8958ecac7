#include "inversion/adjoint.h"

#include "backend/tiled.h"

ice_status ice_adjoint_linearise(ice_hierarchy *tangent, ice_state *state, ice_error *err) {
  ice_system *system = &state->system;
  if (!tangent->system && ice_hierarchy_create(tangent, system, err)) return err->status;
  ice_jacobian job = {.velocity = state->sheet.velocity, .before = state->sheet.velocity};
  for (int i = 0; i < ice_dual_count(ice_laws_of(&state->sheet.glacier)); i++)
    job.duals[i] = ice_system_array(system, system->n_elements, sizeof(float));
  ice_hierarchy_assemble(tangent, job);
  for (int i = 0; i < ICE_DUALS; i++) ice_system_release(system, job.duals[i]);
  return ice_hierarchy_coarsen(tangent, true, err);
}

/* The matrix has single precision, so each round solves for what the true tangent leaves. */
static ice_status refine(ice_hierarchy *tangent, ice_adjoint *job, ice_error *err) {
  enum { MOST_ROUNDS = 12 };
  const ice_cg_limits limits = {.reduction = 1e-4, .iterations = 100};
  const double aim = 1e-10, least_useful = 1e-5; /* relative to the first residual */
  ice_system *system = tangent->system;
  const ice_local count = system->domain->n_owned;
  double first = 0, before = INFINITY;
  for (int round = 0; !err->status; round++) {
    ICE_EACH(system, adjoint_residual, job, count);
    const double norm = sqrt(ice_system_sum(system, err));
    if (round == 0) first = norm;
    if (norm <= aim * first) break;
    if (!(norm < 0.5 * before) && round > 1 && norm <= least_useful * first) break;
    if (round == MOST_ROUNDS || !isfinite(norm))
      return ice_fail(err, ICE_NOT_CONVERGED,
                      "the adjoint has not converged: its relative residual is %.2e; look for ice "
                      "that almost nothing holds, or raise rheology.strain_rate_floor",
                      norm / first);
    before = norm;
    job->correction =
        ice_cg_solve(tangent, job->residual, norm, limits, (ice_interrupt){0}, err).correction;
    job->scale = norm / ICE_COUPLING_UNIT;
    ICE_EACH(system, add_correction, job, count);
    ice_halo_update(system, &system->halo, job->lambda, sizeof *job->lambda);
  }
  return err->status;
}

ice_status ice_adjoint_solve(ice_state *state, const ice_vec2 *cost_by_velocity, ice_vec2 *lambda,
                             ice_error *err) {
  ice_state_need_stencil(state);
  ice_adjoint job = {state->sheet, cost_by_velocity, lambda,
                     .residual = ice_system_allocate(&state->system, sizeof(ice_vec2))};
  ice_hierarchy tangent = {0};
  if (!ice_adjoint_linearise(&tangent, state, err)) refine(&tangent, &job, err);
  ice_hierarchy_free(&tangent);
  ice_system_release(&state->system, job.residual);
  return err->status;
}

double *ice_adjoint_gradient(ice_state *state, const ice_vec2 *lambda, ice_field_id field,
                             ice_location location) {
  const ice_system *system = &state->system;
  const ice_domain *domain = &state->domain;
  ice_state_need_stencil(state);
  const ice_gradient job = {
      state->sheet, field, lambda,
      ice_system_array(system, ice_domain_count(domain, location), sizeof(double))};
  if (location == ICE_AT_FACES)
    ICE_EACH(system, gradient_at_face, &job, domain->n_faces);
  else
    ICE_EACH(system, gradient_at_node, &job, domain->n_owned);
  return job.gradient;
}
