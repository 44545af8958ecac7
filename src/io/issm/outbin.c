#include "io/issm/outbin.h"

static const struct {
  const char *ours, *issm;
} outbin_names[] = {{"vx", "Vx"},
                    {"vy", "Vy"},
                    {"speed", "Vel"},
                    {"pressure", "Pressure"},
                    {"thickness", "Thickness"},
                    {"surface", "Surface"},
                    {"base", "Base"},
                    {"bed", "Bed"},
                    {"ocean_levelset", "MaskOceanLevelset"},
                    {"ice_levelset", "MaskIceLevelset"},
                    {"surface_mass_balance", "SmbMassBalance"},
                    {"ice_volume", "IceVolume"},
                    {"volume_above_flotation", "IceVolumeAboveFloatation"},
                    {"grounded_area", "GroundedArea"},
                    {"floating_area", "FloatingArea"}};

const char *ice_outbin_name(const char *name) {
  for (int i = 0; i < ICE_COUNT(outbin_names); i++)
    if (strcmp(outbin_names[i].ours, name) == 0) return outbin_names[i].issm;
  return NULL;
}

/* Returns the size of the record at `at`, or 0 unless it is sound and fits in what is left. */
static int64_t parse_record(const char *at, int64_t left, ice_outbin_record *found) {
  const int64_t length = left >= 4 ? ice_load_int32(at) : 0;
  int64_t heading = 4 + length + 20;
  if (length < 1 || heading > left || at[4 + length - 1] != '\0') return 0;
  *found = (ice_outbin_record){.name = at + 4,
                               .time = ice_load_double(at + 4 + length, 0),
                               .type = ice_load_int32(at + heading - 8),
                               .rows = ice_load_int32(at + heading - 4),
                               .columns = 1};
  if (found->type < ICE_OUTBIN_REALS || found->type > ICE_OUTBIN_INTEGER_MATRIX) return 0;
  if (found->type >= ICE_OUTBIN_MATRIX) {
    if (heading + 4 > left) return 0;
    found->columns = ice_load_int32(at + heading);
    heading += 4;
  }
  static const int64_t widths[] = {[ICE_OUTBIN_REALS] = 8,
                                   [ICE_OUTBIN_TEXT] = 1,
                                   [ICE_OUTBIN_MATRIX] = 8,
                                   [ICE_OUTBIN_INTEGER_MATRIX] = 4};
  const int64_t count = found->rows * found->columns, width = widths[found->type];
  if (found->rows < 0 || found->columns < 0 || count > (left - heading) / width) return 0;
  found->values = at + heading;
  return heading + count * width;
}

bool ice_outbin_next(ice_mapping file, int64_t *offset, ice_outbin_record *record) {
  const int64_t size = parse_record(file.bytes + *offset, file.size - *offset, record);
  *offset += size;
  return size > 0;
}

bool ice_outbin_says(const ice_outbin_record *record, const char *name, const char *text) {
  return record->type == ICE_OUTBIN_TEXT && strcmp(record->name, name) == 0 &&
         record->rows == (int64_t)strlen(text) + 1 &&
         memcmp(record->values, text, strlen(text)) == 0;
}

ice_outbin_steps ice_outbin_finished(ice_mapping file, double latest) {
  ice_outbin_steps finished = {0}, reached = {0};
  ice_outbin_record record;
  while (ice_outbin_next(file, &reached.size, &record)) {
    if (record.type == ICE_OUTBIN_MATRIX && record.time != ICE_OUTBIN_TIMELESS) {
      if (record.time > latest) break;
      reached.count += reached.count == 0 || record.time != reached.time;
      reached.time = record.time;
    }
    if (ice_outbin_says(&record, "SolutionType", "TransientSolution")) finished = reached;
  }
  return finished;
}

ice_outbin_field ice_outbin_find(ice_mapping file, const char *path, const char *name,
                                 ice_error *err) {
  ice_outbin_field field = {0};
  for (int64_t offset = 0; offset < file.size;) {
    ice_outbin_record found;
    if (!ice_outbin_next(file, &offset, &found)) {
      ice_fail(err, ICE_BAD_INPUT,
               "%s: the record at byte %" PRId64 " is truncated or damaged; copy or write it again",
               path, offset);
      return (ice_outbin_field){0};
    }
    const bool has_reals = found.type == ICE_OUTBIN_MATRIX || found.type == ICE_OUTBIN_REALS;
    if (has_reals && found.columns == 1 && strcmp(found.name, name) == 0)
      field = (ice_outbin_field){found.values, found.rows};
  }
  return field;
}
