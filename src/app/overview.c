#include "app/overview.h"

#include "app/status.h"
#include "base/memory.h"
#include "base/memory_limits.h"
#include "base/text.h"
#include "io/common/atomic_file.h"

const char *ice_member_status_name(const ice_member *member) {
  return ice_member_waits(member) ? "waiting" : ice_endings[member->status].name;
}

const char *ice_member_finished_result(const ice_member *member) {
  return member->status == ICE_OK ? member->result : NULL;
}

static void add_pair(char **json, const char *before, const char *name, const char *value) {
  ice_text_append(json, "%s", before);
  ice_text_append_json(json, name);
  ice_text_append(json, ": ");
  ice_text_append_json(json, value);
}

/* Batch scripts look for "exit_status" on any line, so a member has none. */
static char *line_of(const ice_member *member, bool is_last) {
  char *json = NULL;
  const bool has_begun = !ice_member_waits(member);
  add_pair(&json, "    {", "name", member->name);
  add_pair(&json, ", ", "status", ice_member_status_name(member));
  ice_text_append(&json, ", \"row\": %d, \"skipped\": %s, \"seconds\": %.3f", member->number,
                  member->is_skipped ? "true" : "false", member->seconds);
  add_pair(&json, ", ", "message", member->message);
  add_pair(&json, ", ", "result", ice_member_finished_result(member));
  add_pair(&json, ", ", "log", has_begun ? member->log : NULL);
  ice_text_append(&json, ", \"settings\": {");
  for (int i = 0; i < member->row.n_cells; i++)
    add_pair(&json, i ? ", " : "", member->row.cells[i].key, member->row.cells[i].value);
  ice_text_append(&json, "}}%s\n", is_last ? "\n  ]\n}" : ",");
  return json;
}

ice_status ice_overview_write(const ice_members *members, const char *input, int ranks,
                              const ice_error *ending, ice_error *err) {
  char *json = NULL;
  add_pair(&json, "{\n  ", "version", ICESTREAM_VERSION);
  ice_text_append(&json, ",\n  \"ranks\": %d,\n  \"peak_host_bytes\": %.0f,\n  \"exit_status\": %s",
                  ranks, ice_memory_peak(),
                  ending ? ice_count(ice_endings[ending->status].exit_status).text : "null");
  add_pair(&json, ",\n  ", "status", ending ? ice_endings[ending->status].name : "running");
  add_pair(&json, ",\n  ", "message", ending && ending->status ? ending->message : NULL);
  add_pair(&json, ",\n  ", "input", input);
  add_pair(&json, ",\n  ", "table", members->table);
  ice_text_append(&json, ",\n  \"members\": [\n");
  size_t length = strlen(json); /* kept, as measuring it for each of many members is slow */
  for (int i = 0; i < members->count; i++) {
    char *line = line_of(&members->items[i], i == members->count - 1);
    const size_t added = strlen(line);
    json = ice_resize(json, (int64_t)(length + added + 1), 1);
    memcpy(json + length, line, added + 1);
    length += added;
    free(line);
  }
  ice_atomic_file_write_text(&ice_comm_alone, members->overview, json, err);
  free(json);
  return err->status;
}
