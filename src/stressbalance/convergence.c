#include "stressbalance/convergence.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct {
  double size;
  ice_global vertex;
  ice_vec2 position;
} place;

/* Takes over a vector for each owned vertex, and finds the longest on any rank. */
static place find_largest(const ice_stress_balance *sim, ice_vec2 *vectors) {
  const ice_domain *domain = &sim->domain;
  const ice_comm *comm = sim->problem->comm;
  place largest = {.size = -1};
  for (ice_local v = 0; v < domain->n_owned; v++) {
    const double size = hypot(vectors[v].x, vectors[v].y);
    if (!(size <= largest.size) && largest.size < INFINITY)
      largest = (place){isnan(size) ? INFINITY : size, domain->node_id[v], domain->position[v]};
  }
  free(vectors);

  place *of_rank = ice_alloc(comm->size, sizeof *of_rank);
  ice_comm_gather(comm, &largest, sizeof largest, of_rank);
  for (int r = comm->size - 1; r >= 0; r--)
    if (of_rank[r].size >= largest.size) largest = of_rank[r];
  free(of_rank);
  return largest;
}

static place find_worst_residual(ice_stress_balance *sim, ice_error *err) {
  ice_vec2 *residual = ice_alloc(sim->domain.n_owned, sizeof *residual);
  double norm = 0;
  ice_system_residual(&sim->system, sim->solve.velocity, &norm, residual, err);
  return find_largest(sim, residual);
}

static place find_fastest(const ice_stress_balance *sim) {
  return find_largest(sim, ice_system_download(&sim->system, sim->solve.velocity,
                                               sim->domain.n_owned, sizeof(ice_vec2)));
}

/* The search for a weak bed is left to solves beside which it costs little, or that run away. */
static bool struggles(const ice_stress_balance *sim) {
  const ice_solve *solve = &sim->solve;
  const double fastest_ice = 0.1; /* a hundred times that of any glacier [m s^-1] */
  if (solve->outcome != ICE_ITERATING) return solve->outcome != ICE_CONVERGED;
  if (sim->solver == &ice_solver_pt) return solve->iterations >= 2000;
  return solve->iterations >= 24 ||
         (solve->residual > 0.01 && find_fastest(sim).size > fastest_ice);
}

/* The search knows the motions of single bodies. Several that are hinged together can give way
 * jointly, which shows in the speed at which their solve ends. */
ice_status ice_convergence_check_bed(ice_stress_balance *sim, ice_error *err) {
  const double runaway_speed = 1e3; /* [m s^-1] */
  if (ice_friction_form(sim->problem->deck.physics.friction_law) == ICE_DRAG_POWER ||
      !struggles(sim))
    return ICE_OK;
  if (!sim->is_bed_checked) {
    if (ice_stress_balance_fetch_equations(sim, NULL, err)) return err->status;
    sim->weakest = ice_coulomb_limit_find(&sim->equations);
    sim->is_bed_checked = true;
  }
  if (sim->weakest.share_borne < 1 ||
      (sim->solve.outcome != ICE_ITERATING && find_fastest(sim).size > runaway_speed))
    sim->solve.outcome = ICE_UNBALANCED;
  return ICE_OK;
}

static ice_status refuse_weak_bed(const ice_stress_balance *sim, ice_error *err) {
  const bool is_known = sim->weakest.share_borne < 1;
  const ice_vec2 at = is_known ? sim->weakest.centre : find_fastest(sim).position;
  char *share = is_known ? ice_text_format("at most %.3g%%", 100 * sim->weakest.share_borne)
                         : ice_text_copy("too little");
  ice_fail(err, ICE_NOT_CONVERGED,
           "%s: the bed cannot hold the ice around x = %.0f, y = %.0f: at the Coulomb limit of its "
           "friction.law it bears %s of the driving force, so no velocity gives a balance; raise "
           "that limit there, take a law without one (weertman, budd), or leave that ice out",
           sim->problem->deck.path, at.x, at.y, share);
  free(share);
  return err->status;
}

static const char *advice_for(ice_outcome outcome) {
  switch (outcome) {
  case ICE_OUT_OF_ITERATIONS:
    return "raise solver.max_iterations, or look for ice there that nothing holds";
  case ICE_LOST_IN_ROUNDING:
    return "the ice moves so fast and so rigidly that rounding hides the forces on it, so look for "
           "ice there that almost nothing holds, or raise rheology.strain_rate_floor";
  default: return "look for ice there that nothing holds, and check the units of its fields";
  }
}

ice_status ice_convergence_report(ice_stress_balance *sim, ice_error *err) {
  const ice_solve *solve = &sim->solve;
  if (solve->outcome == ICE_AT_ROUNDING_FLOOR && sim->floors_met++ == 0)
    ice_warn(sim->problem->comm->log,
             "rounding keeps the residual at %.2e, above solver.tolerance (%g); the velocity is "
             "as good as double precision allows",
             solve->residual, solve->tolerance);
  if (ice_stress_balance_has_converged(sim)) return ICE_OK;
  if (solve->outcome == ICE_UNBALANCED) return refuse_weak_bed(sim, err);

  const place worst = find_worst_residual(sim, err);
  return ice_fail(err, ICE_NOT_CONVERGED,
                  "%s: not converged after %s %s: the residual is %.2e against a tolerance of %g, "
                  "and worst at vertex %" PRId64 " (counting from 0; x = %g, y = %g); %s",
                  sim->problem->deck.path, ice_count(solve->iterations).text,
                  sim->solver->iterations_are, solve->residual, solve->tolerance, worst.vertex,
                  worst.position.x, worst.position.y, advice_for(solve->outcome));
}
