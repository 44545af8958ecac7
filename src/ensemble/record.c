#include "ensemble/record.h"

#include "base/text.h"
#include "io/common/atomic_file.h"

#include <stdio.h>
#include <stdlib.h>

static bool parse(ice_record *record, const char *path) {
  char text[sizeof *record + 100] = {0}, *at = text;
  FILE *file = fopen(path, "r");
  if (!file) return false;
  const size_t length = fread(text, 1, sizeof text - 1, file);
  fclose(file);
  record->stamp = strtoull(at, &at, 16);
  record->result = strtoull(at, &at, 16);
  const unsigned long status = strtoul(at, &at, 10);
  if (*at != '\t' || text[length - 1] != '\n' || status > ICE_STOPPED) return false;
  text[length - 1] = '\0';
  ice_fail(&record->ending, (ice_status)status, "%s", at + 1);
  return true;
}

bool ice_record_is_final(const ice_record *record) {
  const ice_status status = record->ending.status;
  return record->result && (status == ICE_OK || status == ICE_NOT_CONVERGED);
}

/* A run that goes on writes to its result again, and can tell whether that is its own. */
static bool holds(const ice_record *record, const ice_member *member) {
  const uint64_t result = ice_file_stamp(member->result);
  if (record->stamp != member->stamp || (record->result && !result)) return false;
  return ice_record_is_final(record) ? result == record->result : record->ending.status != ICE_OK;
}

ice_record ice_record_read(const ice_member *member) {
  ice_record record = {0};
  if (parse(&record, member->record) && holds(&record, member)) return record;
  return (ice_record){member->stamp, .is_new = true, .ending.status = ICE_STOPPED};
}

ice_status ice_record_write(const ice_record *record, const ice_member *member, ice_error *err) {
  char *text = ice_text_format("%" PRIx64 " %" PRIx64 " %d\t%s\n", record->stamp, record->result,
                               (int)record->ending.status, record->ending.message);
  ice_atomic_file_write_text(&ice_comm_alone, member->record, text, err);
  free(text);
  return err->status;
}
