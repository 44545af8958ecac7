/* Evaluates a formula over many places. Each instruction runs for a block of them at once, which
 * spreads the cost of interpreting it. The bits are those of ice_formula_at(). */
#include "base/memory.h"
#include "setup/formula.h"

enum { BLOCK = 64 };

typedef double block[BLOCK];

static void load(block to, const ice_bound_program *bound, ice_instruction step, int64_t first) {
  const ice_input *input = bound->inputs, *end = input + bound->n_inputs;
  while (input < end && input->variable != step.operand) input++;
  if (step.operation == ICE_OP_VARIABLE && input < end) {
    const ice_input own = *input; /* a copy, which the compiler knows that no store can change */
    for (int i = 0; i < BLOCK; i++)
      to[i] = ice_input_at(&own, bound->triangles, first + i) / own.unit;
  } else { /* the one variable that has no input is ICE_FRONT_COSINE */
    for (int i = 0; i < BLOCK; i++) to[i] = step.operation == ICE_OP_NUMBER ? step.number : 1;
  }
}

ICE_POINTWISE void combine_by(int32_t operation, double *restrict a, const double *restrict b) {
  for (int i = 0; i < BLOCK; i++) a[i] = ice_program_binary(operation, a[i], b[i]);
}

/* The cheapest operations get loops of their own, with vector instructions. */
static void combine(int32_t operation, block a, const block b) {
  switch (operation) {
  case ICE_OP_ADD: combine_by(ICE_OP_ADD, a, b); break;
  case ICE_OP_SUBTRACT: combine_by(ICE_OP_SUBTRACT, a, b); break;
  case ICE_OP_MULTIPLY: combine_by(ICE_OP_MULTIPLY, a, b); break;
  case ICE_OP_DIVIDE: combine_by(ICE_OP_DIVIDE, a, b); break;
  case ICE_OP_POWER: combine_by(ICE_OP_POWER, a, b); break;
  default: combine_by(operation, a, b);
  }
}

/* Gives up, and returns false, if the places of the block take different branches. */
static bool run_block(const ice_bound_program *bound, int64_t first, double *out) {
  block stack[ICE_PROGRAM_STACK];
  int top = -1;
  for (int32_t at = 0; at < bound->program.length; at++) {
    const ice_instruction step = bound->program.code[at];
    if (step.operation <= ICE_OP_VARIABLE) {
      load(stack[++top], bound, step, first);
    } else if (step.operation == ICE_OP_SKIP) {
      at += step.operand;
    } else if (top < (step.operation >= ICE_OP_BINARY)) {
      return false; /* not a program that the compiler makes */
    } else if (step.operation == ICE_OP_SKIP_IF_ZERO) {
      int zeros = 0;
      for (int i = 0; i < BLOCK; i++) zeros += stack[top][i] == 0;
      if (zeros % BLOCK) return false;
      if (zeros) at += step.operand;
      top--;
    } else if (step.operation < ICE_OP_BINARY) {
      for (int i = 0; i < BLOCK; i++)
        stack[top][i] = ice_program_unary(step.operation, stack[top][i]);
    } else {
      top--;
      combine(step.operation, stack[top], stack[top + 1]);
    }
  }
  for (int i = 0; i < BLOCK && top == 0; i++) out[i] = stack[0][i] * bound->unit;
  return top == 0;
}

double *ice_formula_values(const ice_formula *formula, int64_t count) {
  double *values = ice_alloc(count, sizeof *values);
#pragma omp parallel for schedule(guided)
  for (int64_t first = 0; first < count; first += BLOCK) {
    if (first + BLOCK <= count && run_block(&formula->bound, first, values + first)) continue;
    for (int64_t i = first; i < ice_min(first + BLOCK, count); i++)
      values[i] = ice_formula_at(formula, i);
  }
  return values;
}
