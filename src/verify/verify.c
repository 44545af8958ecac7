#include "verify/verify.h"

#include "base/log.h"
#include "base/text.h"
#include "setup/memory_estimate.h"
#include "verify/measure.h"

#include <stdlib.h>

enum { LEVELS = 4 };

/* Both are for the last step. A fit to all of them would hide an error that is ceasing to fall. */
static const double LEAST_ORDER = 1.8, LARGEST_ERROR = 0.01;

/* On a random mesh, errors in thickness gather along each line of flow. That can cost an upwind
 * scheme half an order. */
static const double LEAST_ORDER_IN_TIME = 1.5;

typedef struct {
  const ice_comm *comm;
  ice_request request;
  ice_processor processor; /* opened with the first deck */
} verification;

static ice_status open_processor(verification *run, const ice_deck *deck, ice_error *err) {
  if (!run->processor.backend && !ice_processor_open(&run->processor, run->comm, deck, err))
    ice_processor_announce(&run->processor, run->comm);
  return err->status;
}

static void show_heading(const ice_case *c, const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  ice_say(problem->comm->log, "\n%s: %s", deck->path, deck->title);
  if (ice_deck_sets(deck, "friction.speed_floor"))
    ice_say(problem->comm->log, "  with a regularising speed of %g m/yr",
            deck->physics.speed_floor * deck->year);
  char *row = ice_text_format("  %10s %13s %15s %6s", "triangles", "relative L2",
                              deck->time.evolves ? "largest [m]" : "largest [m/yr]", "order");
  if (ice_case_has_front(c))
    ice_text_append(&row, " %15s %12s %6s", "front rms [m]", "largest [m]", "order");
  ice_say(problem->comm->log, "%s", row);
  free(row);
}

static double order_at(const ice_discrepancy found[LEVELS], int level) {
  return log2(found[level - 1].relative / found[level].relative);
}

/* Its mean over the last `steps` halvings. */
static double front_order_at(const ice_discrepancy found[LEVELS], int level, int steps) {
  return log2(found[level - steps].front.rms / found[level].front.rms) / steps;
}

static void show_row(const ice_case *c, const ice_problem *problem,
                     const ice_discrepancy found[LEVELS], int level) {
  char *row = ice_text_format("  %10s %13.3e %15.3e", ice_count(problem->mesh.faces.total).text,
                              found[level].relative, found[level].largest);
  if (level > 0) ice_text_append(&row, " %6.2f", order_at(found, level));
  if (ice_case_has_front(c)) {
    ice_text_append(&row, "%*s %15.3e %12.3e", level > 0 ? 0 : 7, "", found[level].front.rms,
                    found[level].front.largest);
    if (level > 0) ice_text_append(&row, " %6.2f", front_order_at(found, level, 1));
  }
  ice_say(problem->comm->log, "%s", row);
  free(row);
}

/* Sets found[level], and shows it. */
static ice_status solve_level(verification *run, const ice_case *c, int level,
                              ice_discrepancy found[LEVELS], ice_error *err) {
  ice_problem problem;
  if (!ice_case_open(c, level, run->comm, run->request, &problem, err) &&
      !open_processor(run, &problem.deck, err) &&
      !ice_memory_check(&problem, &run->processor, err) && !ice_case_load(c, &problem, err)) {
    if (level == 0) show_heading(c, &problem);
    if (!ice_case_measure(c, run->request, &problem, &run->processor, &found[level], err))
      show_row(c, &problem, found, level);
  }
  ice_problem_free(&problem);
  return err->status;
}

/* A front's error depends on where it happens to cut a few triangles, so its order is uneven. */
static bool judge_front(const ice_log *log, ice_front_limits limits,
                        const ice_discrepancy found[LEVELS]) {
  const ice_discrepancy last = found[LEVELS - 1];
  const double order = front_order_at(found, LEVELS - 1, 2);
  const bool passed = order >= limits.order && last.front.rms <= limits.distance &&
                      last.relative <= limits.thickness;
  ice_say(log,
          "  %s: front at order %.2f (at least %g), %.0f m off (at most %g); thickness error %.1e "
          "(at most %g)",
          passed ? "passed" : "MISSED", order, limits.order, last.front.rms, limits.distance,
          last.relative, limits.thickness);
  return passed;
}

/* Returns whether the case passes. A solve that doesn't converge is a miss, and no failure. */
static bool study(verification *run, const ice_case *c, ice_error *err) {
  const int levels = c->slab || c->exact_to ? 1 : LEVELS;
  ice_discrepancy found[LEVELS] = {0};
  for (int level = 0; level < levels && !err->status; level++)
    solve_level(run, c, level, found, err);
  if (err->status == ICE_NOT_CONVERGED) {
    ice_say(run->comm->log, "  MISSED: %s", err->message);
    *err = (ice_error){0};
    return false;
  }
  if (err->status) return false;
  if (ice_case_has_front(c)) return judge_front(run->comm->log, c->front, found);

  const double error = found[levels - 1].relative;
  const double largest = c->exact_to ? c->exact_to : c->error ? c->error : LARGEST_ERROR;
  if (levels == 1) {
    ice_say(run->comm->log, "  %s: error %.1e (at most %g)", error <= largest ? "passed" : "MISSED",
            error, largest);
    return error <= largest;
  }
  const double order = order_at(found, levels - 1);
  const double least = c->order ? c->order : c->of_thickness ? LEAST_ORDER_IN_TIME : LEAST_ORDER;
  /* A sloppy solve can meet the last order by chance, but then errs too much on the mesh before. */
  const double before = order_at(found, levels - 2);
  const bool passed = order >= least && error <= largest;
  if (order >= least && !(before >= least - 0.5)) {
    ice_say(run->comm->log, "  MISSED: order %.2f on the mesh before the last (at least %g)",
            before, least - 0.5);
    return false;
  }
  ice_say(run->comm->log, "  %s: order %.2f (at least %g), error %.1e (at most %g)",
          passed ? "passed" : "MISSED", order, least, error, largest);
  return passed;
}

static ice_status refuse_name(const char *name, ice_error *err) {
  char *names = NULL;
  for (const ice_case *c = ice_cases; c->name; c++) ice_text_list(&names, c->name);
  ice_fail(err, ICE_BAD_INPUT, "verify has no case '%s'; choose one of %s, or none for all", name,
           names);
  free(names);
  return err->status;
}

ice_status ice_verify(const ice_comm *comm, ice_request request, ice_error *err) {
  const ice_case *only = request.input ? ice_case_named(request.input) : NULL;
  if (request.input && !only) return refuse_name(request.input, err);

  verification run = {.comm = comm, .request = request};
  char *missed = NULL;
  for (const ice_case *c = ice_cases; c->name && !err->status; c++)
    if ((!only || c == only) && !study(&run, c, err)) ice_text_list(&missed, c->name);
  if (missed)
    ice_fail(err, ICE_DIFFERENT, "the answers do not converge to the exact ones in: %s", missed);
  else if (!only)
    ice_say(comm->log, "\nAll cases passed.");
  free(missed);
  return err->status;
}
