#include "model/budget.h"

#include "base/memory.h"
#include "base/text.h"

/* Tiles list the triangles on their rims twice. This holds for the default tile sizes. */
static const double ELEMENTS_PER_FACE = 1.2;

ice_budget ice_budget_of(const ice_problem *problem) {
  const ice_problem_size size = problem->size;
  const double nodes = size.nodes, faces = size.faces, elements = ELEMENTS_PER_FACE * faces;
  const double fields = 8 * (nodes * size.node_fields + faces * size.face_fields);
  const bool limited = ice_friction_form(problem->deck.physics.friction_law) != ICE_DRAG_POWER;

  const double mesh = 16 * nodes + 24 * faces + fields;
  const double domain = 28 * nodes + 32 * faces, plan = 6 * nodes + 16 * elements;
  const double equations = 36 * nodes + fmin(fields, 56 * nodes);
  const double result = 32 * nodes + 17 * faces;
  const double coefficients = (limited ? 56 : 32) * elements, vectors = 40 * nodes + 8 * faces;
  return (ice_budget){.to_load = 1.5 * mesh,
                      .to_set_up = mesh + domain + plan + equations + result,
                      .to_solve = coefficients + vectors};
}

/* A GPU has its own copy of the positions, the plan and the equations. */
static double copies_on_gpu(const ice_problem *problem) {
  const ice_problem_size size = problem->size;
  return (42 + 8 * fmin(size.node_fields, 7)) * size.nodes + 16 * ELEMENTS_PER_FACE * size.faces;
}

static ice_status refuse(const ice_problem *problem, double needed, const char *memory,
                         double available, const char *fix, ice_error *err) {
  return ice_fail(err, ICE_SYSTEM_FAULT,
                  "%s: %.3g vertices and %.3g triangles need about %s of %s, but %s is available; "
                  "use a coarser mesh, a smaller mesh.refine, or %s",
                  problem->deck.path, problem->size.nodes, problem->size.faces,
                  ice_bytes(needed).text, memory, ice_bytes(available).text, fix);
}

ice_status ice_budget_check_host(const ice_problem *problem, double bytes, ice_error *err) {
  const ice_comm *comm = problem->comm;
  const double on_rank = bytes / comm->size, on_node = on_rank * comm->node_size;
  const double available = ice_memory_available(), allowed = ice_memory_allowance();
  const double ranks_needed =
      ceil(fmax(problem->size.nodes, problem->size.faces) / ICE_MAX_PER_RANK);
  if (on_node > available)
    refuse(problem, on_node, "memory on this node", available, "more nodes", err);
  else if (on_rank > allowed)
    refuse(problem, on_rank, "memory in this process", allowed, "a higher ulimit", err);
  else if (ranks_needed > comm->size)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %.3g triangles are too many, at %s to a rank; run on %.0f ranks or more",
             problem->deck.path, problem->size.faces, ice_count(ICE_MAX_PER_RANK).text,
             ranks_needed);
  return ice_agree(comm, err);
}

double ice_budget_on_gpu(const ice_problem *problem) {
  return ice_budget_of(problem).to_solve + copies_on_gpu(problem);
}

ice_status ice_budget_check(const ice_problem *problem, const ice_processor *processor,
                            ice_error *err) {
  const ice_budget budget = ice_budget_of(problem);
  const double free_bytes = processor->device.free_bytes;
  if (isinf(free_bytes))
    return ice_budget_check_host(problem, budget.to_set_up + budget.to_solve, err);

  const double needed = ice_budget_on_gpu(problem) * processor->sharers / problem->comm->size;
  if (needed > free_bytes) refuse(problem, needed, "memory on a GPU", free_bytes, "more GPUs", err);
  if (ice_agree(problem->comm, err)) return err->status;
  return ice_budget_check_host(problem, budget.to_set_up, err);
}
