#include "io/cf/stated_sign.h"

#include <string.h>
#include <strings.h>

static bool is_depth(const char *standard_name, const char *positive) {
  if (*positive) return strcasecmp(positive, "down") == 0;
  return strcmp(standard_name, "depth") == 0 || strstr(standard_name, "sea_floor_depth") ||
         strstr(standard_name, "depth_below_geoid");
}

static bool is_opposite(const ice_attributes *stated, ice_field_id id) {
  const char *name = ice_attributes_text(stated, "standard_name");
  switch (id) {
  case ICE_FIELD_BED:
  case ICE_FIELD_BASE:
  case ICE_FIELD_SURFACE:
  case ICE_FIELD_SEA_LEVEL: return is_depth(name, ice_attributes_text(stated, "positive"));
  case ICE_FIELD_SURFACE_MASS_BALANCE:
    return strstr(name, "_melt_rate") || strstr(name, "_melt_flux");
  case ICE_FIELD_BASAL_MELT:
  case ICE_FIELD_GROUNDED_MELT: return strstr(name, "basal") && strstr(name, "mass_balance");
  default: return false;
  }
}

double ice_stated_sign(const ice_dataset *dataset, ice_field_id id) {
  return is_opposite(&dataset->attributes, id) ? -1 : 1;
}
