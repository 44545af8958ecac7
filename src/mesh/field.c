#include "mesh/field.h"

#include <stdlib.h>
#include <string.h>

const ice_field_info ice_field_table[ICE_FIELDS] = {
#define ICE_FIELD(id, ...) [id] = {.name = __VA_ARGS__},
#include "physics/field_list.h"
};

const ice_friction_info ice_friction_table[] = {
#define ICE_FRICTION_LAW(law, name, form, formula, ...)                                            \
  [law] = {.needs[ICE_FIELD_FRICTION_EXPONENT] = true, __VA_ARGS__},
#include "physics/friction/list.h"
};

ice_field_id ice_field_named(const char *name) {
  ice_field_id id = 0;
  while (id < ICE_FIELDS && strcmp(ice_field_table[id].name, name) != 0) id++;
  return id;
}

bool ice_field_is_of_friction(ice_field_id id) {
  return strncmp(ice_field_table[id].key, "friction.", strlen("friction.")) == 0;
}

bool ice_field_is_idle(const ice_physics *physics, ice_field_id id) {
  const ice_friction_info *law = &ice_friction_table[physics->friction_law];
  if (id == ICE_FIELD_EFFECTIVE_PRESSURE) return !law->reads_pressure;
  return ice_field_is_of_friction(id) && !law->needs[id];
}

void ice_field_free(ice_field *field) {
  free(field->values);
  *field = (ice_field){0};
}
