#include "stressbalance/convergence.h"

#include "base/memory.h"
#include "base/text.h"

typedef struct {
  double size;
  ice_global vertex;
  ice_vec2 position;
} place;

/* The longest on any rank of the vectors that an array of the back end has for owned vertices. */
static place find_largest(const ice_system *system, const ice_vec2 *array) {
  const ice_domain *domain = system->domain;
  const ice_comm *comm = system->comm;
  ice_vec2 *vectors = ice_system_download(system, array, domain->n_owned, sizeof *array);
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

static place find_worst_residual(const ice_solve *solve, ice_error *err) {
  ice_vec2 *residual = ice_system_allocate(solve->system, sizeof *residual);
  ice_system_residual(solve->system, solve->velocity, residual, err);
  const place worst = find_largest(solve->system, residual);
  ice_system_release(solve->system, residual);
  return worst;
}

static place find_fastest(const ice_solve *solve) {
  return find_largest(solve->system, solve->velocity);
}

/* The search for a weak bed is left to solves beside which it costs little, or that run away. */
static bool struggles(const ice_solve *solve, const ice_solver *solver) {
  const double fastest_ice = 0.1; /* a hundred times that of any glacier [m s^-1] */
  if (solve->outcome != ICE_ITERATING) return solve->outcome != ICE_CONVERGED;
  if (solver == &ice_solver_pt) return solve->iterations >= 2000;
  return solve->iterations >= 24 ||
         (solve->residual > 0.01 && find_fastest(solve).size > fastest_ice);
}

/* The search knows the motions of single bodies. Several that are hinged together can give way
 * jointly, which shows in the speed at which their solve ends. */
ice_status ice_convergence_check_bed(ice_state *state, ice_solve *solve, const ice_solver *solver,
                                     ice_bed_check *bed, ice_error *err) {
  const double runaway_speed = 1e3; /* [m s^-1] */
  if (ice_friction_form(state->sheet.glacier.physics.friction_law) == ICE_DRAG_POWER ||
      !struggles(solve, solver))
    return ICE_OK;
  if (!bed->is_done) {
    const bool had_stencil = state->has_stencil;
    const ice_weakest_body weakest = ice_coulomb_limit_find(state);
    if (!had_stencil) ice_state_drop_stencil(state);
    if (ice_system_finish(solve->system, NULL, err)) return err->status;
    *bed = (ice_bed_check){true, weakest};
  }
  if (bed->weakest.share_borne < 1 ||
      (solve->outcome != ICE_ITERATING && find_fastest(solve).size > runaway_speed))
    solve->outcome = ICE_UNBALANCED;
  return ICE_OK;
}

static ice_status refuse_weak_bed(const ice_solve *solve, ice_weakest_body weakest,
                                  const char *name, ice_error *err) {
  const bool is_known = weakest.share_borne < 1;
  const ice_vec2 at = is_known ? weakest.centre : find_fastest(solve).position;
  char *share = is_known ? ice_text_format("at most %.3g%%", 100 * weakest.share_borne)
                         : ice_text_copy("too little");
  ice_fail(err, ICE_NOT_CONVERGED,
           "%s: the bed cannot hold the ice around x = %.0f, y = %.0f: at the Coulomb limit of its "
           "friction.law it bears %s of the driving force, so no velocity gives a balance; raise "
           "that limit there, take a law without one (weertman, budd), or leave that ice out",
           name, at.x, at.y, share);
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
  case ICE_TOO_SOFT:
    return "some ice bends too easily for its velocity to be found, as a very long and thin tongue "
           "does; hold it at its sides, or leave it out";
  default: return "look for ice there that nothing holds, and check the units of its fields";
  }
}

ice_status ice_convergence_fail(const ice_solve *solve, const ice_solver *solver,
                                const ice_bed_check *bed, const char *name, ice_error *err) {
  if (solve->outcome == ICE_UNBALANCED) return refuse_weak_bed(solve, bed->weakest, name, err);
  const place worst = find_worst_residual(solve, err);
  return ice_fail(err, ICE_NOT_CONVERGED,
                  "%s: not converged after %s %s: the residual is %.2e against a tolerance of %g, "
                  "and worst at vertex %" PRId64 " (counting from 0; x = %g, y = %g); %s",
                  name, ice_count(solve->iterations).text, solver->iterations_are, solve->residual,
                  solve->tolerance, worst.vertex, worst.position.x, worst.position.y,
                  advice_for(solve->outcome));
}
