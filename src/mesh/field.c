#include "mesh/field.h"

#include <stdlib.h>
#include <string.h>

const ice_field_info ice_field_table[ICE_FIELDS] = {
#define ICE_FIELD(id, ...) [id] = {.name = __VA_ARGS__},
#include "physics/field_list.h"
};

#define LEVEL_VELOCITY(level, axis, place)                                                         \
  {                                                                                                \
#level "_v" #axis, .quantity = ICE_UNIT_SPEED, .needed_at = ICE_AT_NODES,                      \
                       .long_name = #axis " velocity at the " place,                               \
                       .standard_name = "land_ice_" #level "_" #axis "_velocity"                   \
  }

const ice_field_info ice_level_velocities[ICE_LEVEL_VELOCITIES] = {
    LEVEL_VELOCITY(surface, x, "surface"), LEVEL_VELOCITY(surface, y, "surface"),
    LEVEL_VELOCITY(basal, x, "base"), LEVEL_VELOCITY(basal, y, "base")};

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
  return id != ICE_FIELD_FROZEN &&
         strncmp(ice_field_table[id].key, "friction.", strlen("friction.")) == 0;
}

bool ice_field_is_idle(const ice_physics *physics, ice_field_id id) {
  const ice_friction_info *law = &ice_friction_table[physics->friction_law];
  if (ice_field_is_of_shear(id)) return !ice_shears(physics);
  if (id == ICE_FIELD_EFFECTIVE_PRESSURE) return !law->reads_pressure;
  return ice_field_is_of_friction(id) && !law->needs[id];
}

void ice_field_free(ice_field *field) {
  free(field->values);
  *field = (ice_field){0};
}
