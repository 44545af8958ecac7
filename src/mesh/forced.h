/* How our files record which of their fields change in a run in time. */
#ifndef ICE_MESH_FORCED_H
#define ICE_MESH_FORCED_H

#include "mesh/field.h"

#include <stdio.h>

typedef enum {
  ICE_NOT_FORCED,
  ICE_FORCED_BY_DECK, /* by what the stored deck says of it */
  ICE_FORCED_BY_MESH, /* it is a series in that deck's mesh file */
  ICE_FORCING_LOST,   /* by something that the stored deck cannot name */
  ICE_WAYS_OF_FORCING
} ice_forced_by;

/* As the attribute `forced_by` has it. */
static inline const char *ice_forced_by_word(ice_forced_by way) {
  static const char *const words[ICE_WAYS_OF_FORCING] = {NULL, "deck", "mesh", "lost"};
  return words[way];
}

/* The variable with the values that a field's own expression reads. */
typedef struct {
  char text[64];
} ice_variable_name;

static inline ice_variable_name ice_original_name(ice_field_id id) {
  ice_variable_name name;
  snprintf(name.text, sizeof name.text, "original_%s", ice_field_table[id].name);
  return name;
}

#endif
