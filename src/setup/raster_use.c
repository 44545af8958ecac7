#include "setup/raster_use.h"

#include <string.h>

/* How the raster goes into a value on the stack. */
enum { ADDED = 1, SUBTRACTED = 2, OTHERWISE = 4 };

typedef struct {
  const ice_instruction *code;
  int variable;
  ice_raster_use use;
} trace;

static int negated(int ways) {
  return (ways & OTHERWISE) | (ways & ADDED ? SUBTRACTED : 0) | (ways & SUBTRACTED ? ADDED : 0);
}

static int propagate(trace *t, int32_t operation, int a, int b) {
  if (operation == ICE_OP_NOT || (operation >= ICE_OP_LESS && operation <= ICE_OP_OR)) {
    t->use.is_compared |= a || b;
    return 0;
  }
  switch (operation) {
  case ICE_OP_ISNAN: return 0;
  case ICE_OP_NEGATE: return negated(a);
  case ICE_OP_SUBTRACT: return a | negated(b);
  case ICE_OP_ADD:
  case ICE_OP_MIN:
  case ICE_OP_MAX: return a | b;
  default: return a || b ? OTHERWISE : 0;
  }
}

static bool is_raster(const trace *t, ice_instruction step) {
  return step.operation == ICE_OP_VARIABLE && step.operand == t->variable;
}

/* 0 is left out, as measurements are compared with it too. */
static bool is_label(ice_instruction step) {
  return step.operation == ICE_OP_NUMBER && step.number > 0 && step.number == floor(step.number);
}

static bool matches_label(const trace *t, int at) {
  if (t->code[at].operation != ICE_OP_EQUAL && t->code[at].operation != ICE_OP_UNEQUAL)
    return false;
  const ice_instruction a = t->code[at - 2], b = t->code[at - 1];
  return (is_raster(t, a) && is_label(b)) || (is_label(a) && is_raster(t, b));
}

/* Runs the instructions from `at` to before `end`, and both branches of each choice. */
static int follow(trace *t, int at, int end) {
  int stack[ICE_PROGRAM_STACK + 1] = {0}, top = 0;
  for (; at < end; at++) {
    const ice_instruction step = t->code[at];
    if (step.operation <= ICE_OP_VARIABLE) {
      stack[++top] = is_raster(t, step) ? ADDED : 0;
    } else if (step.operation == ICE_OP_SKIP_IF_ZERO) {
      t->use.is_compared |= stack[top] != 0;
      const int skip = at + step.operand, last = skip + t->code[skip].operand;
      stack[top] = follow(t, at + 1, skip) | follow(t, skip + 1, last + 1);
      at = last;
    } else if (step.operation < ICE_OP_BINARY) {
      stack[top] = propagate(t, step.operation, stack[top], 0);
    } else if (top > 1) {
      t->use.is_matched |= matches_label(t, at);
      top--;
      stack[top] = propagate(t, step.operation, stack[top], stack[top + 1]);
    }
  }
  return stack[top];
}

ice_raster_use ice_raster_use_in(const ice_source *reader, int raster) {
  if (!ice_source_reads_raster(reader, raster)) return (ice_raster_use){0};
  trace t = {reader->program.code, .variable = ICE_VARIABLE_RASTER + raster};
  const int ways = follow(&t, 0, reader->program.length);
  t.use.enters = ways != 0;
  t.use.is_added = ways & ADDED;
  t.use.is_subtracted = ways & SUBTRACTED;
  return t.use;
}

static void add_use(ice_raster_use *all, const ice_source *reader, int raster, bool result_counts) {
  const ice_raster_use use = ice_raster_use_in(reader, raster);
  all->is_compared |= use.is_compared;
  all->is_matched |= use.is_matched;
  all->enters |= result_counts && use.enters;
  all->is_added |= result_counts && use.is_added;
  all->is_subtracted |= result_counts && use.is_subtracted;
}

ice_raster_use ice_raster_use_for(const ice_deck *deck, const ice_source *definition,
                                  ice_quantity quantity) {
  ice_raster_use all = {0};
  for (int raster = 0; raster < deck->n_rasters; raster++) {
    if (strcmp(deck->rasters[raster].key, definition->key) != 0) continue;
    for (ice_field_id id = 0; id < ICE_FIELDS; id++)
      add_use(&all, &deck->fields[id], raster, ice_field_table[id].quantity == quantity);
    for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions;
         c++) {
      add_use(&all, &c->where, raster, false);
      for (int i = 0; i < ICE_COUNT(c->fixed); i++)
        add_use(&all, &c->fixed[i], raster,
                ice_field_table[ICE_FIELD_FIXED_VX + i].quantity == quantity);
    }
    add_use(&all, &deck->mesh.raster.mask, raster, false);
  }
  return all;
}

ice_field_id ice_source_field(const ice_source *source) {
  ice_field_id id = 0;
  while (id < ICE_FIELDS && strcmp(ice_field_table[id].key, source->key) != 0) id++;
  return id;
}
