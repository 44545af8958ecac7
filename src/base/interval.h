/* The range of an expression while its variables cover ranges, by interval arithmetic. Samples can
 * miss a short season; this cannot. A range may be too wide, by less as those of the variables
 * shrink. */
#ifndef ICE_BASE_INTERVAL_H
#define ICE_BASE_INTERVAL_H

#include "base/program.h"

/* Both ends are NaN if nothing is known. */
typedef struct {
  double low, high;
} ice_interval;

ICE_POINTWISE ice_interval ice_spanning(double a, double b) {
  const ice_interval range = {a < b ? a : b, a < b ? b : a};
  return range;
}

ICE_POINTWISE ice_interval ice_hull(ice_interval a, ice_interval b) {
  if (isnan(a.low) || isnan(a.high) || isnan(b.low) || isnan(b.high)) return ice_spanning(NAN, NAN);
  return ice_spanning(ice_lesser(a.low, b.low), ice_greater(a.high, b.high));
}

ICE_POINTWISE bool ice_contains(ice_interval range, double value) {
  return range.low <= value && value <= range.high;
}

/* Whether it has `phase`, or that plus some multiple of the period. */
ICE_POINTWISE bool ice_contains_phase(ice_interval range, double phase, double period) {
  return ceil((range.low - phase) / period) <= (range.high - phase) / period;
}

/* Of whether a value counts as true. */
ICE_POINTWISE ice_interval ice_truth_of(ice_interval a) {
  return ice_spanning(!ice_contains(a, 0), a.low != 0 || a.high != 0);
}

/* Most functions are monotonic, and the rest have few turning points. */
ICE_POINTWISE ice_interval ice_interval_unary(int32_t operation, ice_interval a) {
  const double pi = 3.14159265358979323846;
  if (operation == ICE_OP_NOT) a = ice_truth_of(a);
  const double first = ice_program_unary(operation, a.low);
  if (a.low == a.high) return ice_spanning(first, first);
  ice_interval range = ice_spanning(first, ice_program_unary(operation, a.high));
  if (operation == ICE_OP_SIN || operation == ICE_OP_COS) {
    const double crest = operation == ICE_OP_SIN ? pi / 2 : 0;
    if (ice_contains_phase(a, crest, 2 * pi)) range.high = 1;
    if (ice_contains_phase(a, crest + pi, 2 * pi)) range.low = -1;
  }
  if (operation == ICE_OP_TAN && ice_contains_phase(a, pi / 2, pi))
    return ice_spanning(-INFINITY, INFINITY);
  if ((operation == ICE_OP_ABS || operation == ICE_OP_COSH) && ice_contains(a, 0))
    range.low = ice_program_unary(operation, 0);
  return range;
}

ICE_POINTWISE ice_interval ice_at_corners(int32_t operation, ice_interval a, ice_interval b) {
  const ice_interval range = ice_spanning(ice_program_binary(operation, a.low, b.low),
                                          ice_program_binary(operation, a.high, b.high));
  if (a.low == a.high || b.low == b.high) return range;
  return ice_hull(range, ice_spanning(ice_program_binary(operation, a.low, b.high),
                                      ice_program_binary(operation, a.high, b.low)));
}

/* How often mod(a, b) has started again from 0. */
ICE_POINTWISE ice_interval ice_turns(ice_interval a, ice_interval b) {
  return ice_interval_unary(ICE_OP_FLOOR, ice_at_corners(ICE_OP_DIVIDE, a, b));
}

ICE_POINTWISE ice_interval ice_interval_binary(int32_t operation, ice_interval a, ice_interval b) {
  if (operation == ICE_OP_AND || operation == ICE_OP_OR) a = ice_truth_of(a), b = ice_truth_of(b);
  if (operation == ICE_OP_HYPOT)
    a = ice_interval_unary(ICE_OP_ABS, a), b = ice_interval_unary(ICE_OP_ABS, b);
  const ice_interval range = ice_at_corners(operation, a, b);
  if (a.low == a.high && b.low == b.high) return range;
  switch (operation) {
  case ICE_OP_DIVIDE: return ice_contains(b, 0) ? ice_spanning(-INFINITY, INFINITY) : range;
  case ICE_OP_POWER:
    return ice_contains(a, 0) ? ice_hull(range, ice_at_corners(operation, ice_spanning(0, 0), b))
                              : range;
  case ICE_OP_ATAN2: return a.low < 0 && a.high >= 0 && b.low < 0 ? ice_spanning(-4, 4) : range;
  case ICE_OP_EQUAL:
  case ICE_OP_UNEQUAL: return a.low <= b.high && b.low <= a.high ? ice_spanning(0, 1) : range;
  case ICE_OP_MOD:
    return ice_turns(a, b).low != ice_turns(a, b).high ? ice_hull(b, ice_spanning(0, 0)) : range;
  default: return range;
  }
}

ICE_POINTWISE bool ice_is_stepped(int32_t operation) {
  return (operation >= ICE_OP_FLOOR && operation <= ICE_OP_SIGN) ||
         (operation >= ICE_OP_LESS && operation <= ICE_OP_GREATER_EQUAL);
}

/* The whole numbers that tell which piece of a broken function its operands are on. */
ICE_POINTWISE ice_interval ice_pieces_of(int32_t operation, ice_interval a, ice_interval b,
                                         ice_interval range) {
  if (operation == ICE_OP_MOD) return ice_turns(a, b);
  if (operation == ICE_OP_ATAN2 && b.low < 0) return ice_spanning(a.low < 0, a.high < 0);
  return ice_is_stepped(operation) ? range : ice_spanning(0, 0);
}

typedef struct {
  ice_interval range;
  /* Only if jumps are sought: */
  bool jumps;     /* perhaps, somewhere within, in a part that reads nothing unknown */
  double choices; /* for a span of no length: a sum that changes at each such jump */
} ice_program_bounds;

/* Where jumps are sought, a NaN stands for a variable that is unknown. A choice that may go either
 * way takes both branches. */
ICE_POINTWISE ice_program_bounds ice_program_bound(const ice_program *program,
                                                   const ice_interval *variables,
                                                   bool seeks_jumps) {
  enum { DEPTH = ICE_PROGRAM_STACK };
  ice_interval stack[DEPTH];
  int32_t first_ends[DEPTH], joins[DEPTH]; /* where the two branches of each such choice end */
  int height = 0, n_open = 0;
  ice_program_bounds bounds = {ice_spanning(NAN, NAN), false, 0};
  for (int32_t at = 0; at < program->length; at++) {
    const ice_instruction step = program->code[at];
    const int needed = step.operation >= ICE_OP_BINARY ? 2 : step.operation > ICE_OP_SKIP;
    if (height < needed || height == DEPTH || n_open == DEPTH) return bounds;
    if (step.operation <= ICE_OP_VARIABLE) {
      stack[height++] = step.operation == ICE_OP_NUMBER ? ice_spanning(step.number, step.number)
                                                        : variables[step.operand];
    } else if (step.operation == ICE_OP_SKIP) {
      if (!n_open || first_ends[n_open - 1] != at) at += step.operand;
    } else if (step.operation == ICE_OP_SKIP_IF_ZERO) {
      const ice_interval condition = stack[--height], truth = ice_truth_of(condition);
      if (truth.low != truth.high || (seeks_jumps && isnan(condition.low))) {
        first_ends[n_open] = at + step.operand;
        joins[n_open++] = at + step.operand + program->code[at + step.operand].operand;
      } else if (truth.low == 0) {
        at += step.operand;
      }
    } else {
      const ice_interval a = stack[height - needed], b = stack[height - 1];
      ice_interval range = needed == 1 ? ice_interval_unary(step.operation, a)
                                       : ice_interval_binary(step.operation, a, b);
      const bool is_unknown = seeks_jumps && (isnan(a.low) || isnan(b.low));
      if (is_unknown || isnan(range.low) || isnan(range.high)) range = ice_spanning(NAN, NAN);
      if (seeks_jumps && !isnan(range.low)) {
        const ice_interval pieces = ice_pieces_of(step.operation, a, b, range);
        bounds.jumps |= pieces.low < pieces.high;
        bounds.choices += pieces.low * sqrt(2.0 + at);
      }
      height -= needed;
      stack[height++] = range;
    }
    for (; n_open && joins[n_open - 1] == at && height > 1; n_open--, height--)
      stack[height - 2] = ice_hull(stack[height - 2], stack[height - 1]);
  }
  if (height == 1) bounds.range = stack[0];
  return bounds;
}

#endif
