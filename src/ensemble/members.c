#include "ensemble/members.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "ensemble/table.h"
#include "io/common/atomic_file.h"
#include "output/paths.h"

#include <ctype.h>
#include <dirent.h>

enum { LONGEST_NAME = 100 }; /* [bytes] */

/* ---- The rows. */

/* Some file systems take names that differ only in case for one. */
static ice_status check_name(const char *name, int number, ice_names *taken, ice_error *err) {
  char *folded = ice_text_copy(name);
  bool fits = *name != '.' && *name != '#' && strlen(name) <= LONGEST_NAME;
  for (char *at = folded; *at; at++) {
    fits &= *at != '/' && !iscntrl((unsigned char)*at);
    *at = (char)tolower((unsigned char)*at);
  }
  const int earlier = ice_names_find(taken, folded, strlen(folded));
  if (!*name) ice_fail(err, ICE_BAD_INPUT, "the member has no name; give it one");
  if (!fits)
    ice_fail(
        err, ICE_BAD_INPUT,
        "'%.120s' cannot name a member's files; use at most %d bytes on one line, with no '/', "
        "and no '.' or '#' in front",
        name, LONGEST_NAME);
  if (earlier >= 0)
    ice_fail(err, ICE_BAD_INPUT, "row %d has the name '%s' too; give each member its own", earlier,
             name);
  ice_names_set(taken, folded, number);
  free(folded);
  return err->status;
}

static ice_status add_member(ice_members *members, const ice_csv *csv, const ice_csv_row *row,
                             ice_names *taken, ice_error *err) {
  const ice_csv_row *headings = csv->rows;
  ice_member *member = &members->items[members->count++];
  *member = (ice_member){
      .number = row->number,
      .row = {members->table, .cells = ice_alloc(headings->count, sizeof(ice_setting))},
      .status = ICE_STOPPED};
  for (int column = 0; column < headings->count; column++) {
    const char *heading = headings->cells[column], *cell = row->cells[column];
    if (ice_heading_names_members(heading)) {
      if (check_name(cell, row->number, taken, err)) return ice_csv_blame(csv, row, column, err);
      member->name = ice_text_copy(cell);
    } else if (*cell && !ice_heading_is_missing(heading)) {
      member->row.cells[member->row.n_cells++] = (ice_setting){
          ice_text_copy(heading), ice_text_copy(cell), ice_csv_place(csv, row, column)};
    }
  }
  /* A width that followed from the count would rename all the members when one is added. */
  if (!member->name) member->name = ice_text_format("%03d", members->count);
  return ICE_OK;
}

/* ---- The files. */

/* ross.nc, ross.result.nc and ross.checkpoint.nc all give ross.members, but the end of melt0.5 is
 * part of its name. */
static char *folder_for(const char *path) {
  static const char *const kinds[] = {".checkpoint", ".result"};
  char *folder = ice_text_copy(path), *dot = strrchr(ice_file_name(folder), '.');
  if (dot && ice_name_matches(dot + 1, "nc|outbin|yaml|yml|bin|msh")) *dot = '\0';
  for (int i = 0; i < ICE_COUNT(kinds); i++)
    if (ice_text_ends_with(folder, kinds[i])) folder[strlen(folder) - strlen(kinds[i])] = '\0';
  ice_text_append(&folder, ".members");
  return folder;
}

/* No ending is the end of another, so the files of two members never share a name. */
static void name_files(ice_members *members, const ice_deck *deck, const char *output) {
  const char *checkpoint = ice_deck_peek(deck, "checkpoint.file");
  const char *summary = ice_deck_peek(deck, "output.summary");
  const char *ending = output && ice_text_ends_with(output, ".outbin") ? "outbin" : "nc";
  const char *folder = members->folder = folder_for(output ? output : ice_file_name(deck->path));
  members->checkpoint_folder = checkpoint ? folder_for(checkpoint) : NULL;
  members->usual_overview = ice_text_format("%s.json", folder);
  members->overview = ice_text_copy(summary ? summary : members->usual_overview);
  for (ice_member *m = members->items; m < members->items + members->count; m++) {
    m->result = ice_text_format("%s/%s.result.%s", folder, m->name, ending);
    m->usual_checkpoint = ice_text_format("%s/%s.result.checkpoint.nc", folder, m->name);
    m->summary = ice_text_format("%s/%s.json", folder, m->name);
    m->log = ice_text_format("%s/%s.log", folder, m->name);
    m->record = ice_text_format("%s/.%s.record", folder, m->name);
    m->row.summary = m->summary;
  }
}

/* Other ensembles may use that folder too, and none can tell what the others have changed there. */
void ice_members_name_checkpoints(ice_members *members, const ice_comm *comm) {
  if (!members->checkpoint_folder) return;
  char *real = realpath(members->folder, NULL);
  uint64_t owner = ice_hash_text(real ? real : members->folder);
  free(real);
  ice_comm_broadcast(comm, &owner, sizeof owner, 0);
  for (ice_member *m = members->items; m < members->items + members->count; m++)
    m->row.checkpoint =
        ice_text_format("%s/%s.%016" PRIx64 ".checkpoint.nc", members->checkpoint_folder, m->name,
                        ice_hash(owner, m->stamp));
}

/* The members' folder may be yet to be made. */
static bool is_members_file(const ice_members *members, const char *path, const char *own) {
  if (strcmp(ice_file_name(path), ice_file_name(own)) != 0) return false;
  char *folder = ice_folder_of(path);
  folder[strlen(folder) - 1] = '\0';
  const bool is_same = ice_is_same_file(path, own) || ice_is_same_file(members->folder, folder);
  free(folder);
  return is_same;
}

const ice_member *ice_members_find_writer(const ice_members *members, const char *path) {
  char *target = ice_atomic_file_target(path);
  const ice_member *writer = NULL;
  const bool may_be = target && ice_name_matches(target, "*.result.*|*.json|*.log|*.record");
  for (const ice_member *m = members->items; may_be && m < members->items + members->count; m++) {
    const char *files[] = {m->result, m->usual_checkpoint, m->summary, m->log, m->record};
    for (int i = 0; i < ICE_COUNT(files); i++)
      if (is_members_file(members, target, files[i])) writer = m;
  }
  free(target);
  return writer;
}

ice_status ice_members_read(ice_members *members, const ice_comm *comm, const ice_deck *deck,
                            const char *output, ice_error *err) {
  *members = (ice_members){.table = ice_text_copy(ice_deck_peek(deck, "ensemble.table"))};
  if (!output) output = ice_deck_peek(deck, "output.file");
  if (output && (strcmp(output, "/dev/null") == 0 || !*ice_file_name(output)))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: an ensemble's folder is named after its result; give a name such as "
                    "NAME.nc, for the folder NAME.members",
                    output);
  ice_csv csv;
  ice_names taken = {0};
  if (!ice_csv_read(&csv, comm, members->table, err) && !ice_table_settle(&csv, comm->log, err))
    members->items = ice_alloc(csv.count - 1, sizeof *members->items);
  for (int i = 1; i < csv.count && !err->status; i++)
    add_member(members, &csv, &csv.rows[i], &taken, err);
  if (!err->status) name_files(members, deck, output);
  ice_names_free(&taken);
  ice_csv_free(&csv);
  return err->status;
}

void ice_members_free(ice_members *members) {
  for (int i = 0; i < members->count; i++) {
    ice_member *m = &members->items[i];
    for (ice_setting *cell = m->row.cells; cell < m->row.cells + m->row.n_cells; cell++)
      free(cell->key), free(cell->value), free(cell->origin);
    void *owned[] = {m->name, m->row.cells, m->result,  m->usual_checkpoint, m->row.checkpoint,
                     m->log,  m->record,    m->message, m->summary};
    for (int k = 0; k < ICE_COUNT(owned); k++) free(owned[k]);
  }
  void *owned[] = {members->table,    members->folder,         members->checkpoint_folder,
                   members->overview, members->usual_overview, members->items};
  for (int k = 0; k < ICE_COUNT(owned); k++) free(owned[k]);
  *members = (ice_members){0};
}

void ice_member_set_status(ice_member *member, ice_status status, const char *message) {
  free(member->message);
  member->status = status;
  member->message = status && message ? ice_text_copy(message) : NULL;
}

ice_status ice_member_blame(const ice_member *member, ice_error *err) {
  char *row = ice_text_format("%s: row %d", member->row.table, member->number);
  if (strncmp(err->message, row, strlen(row)) != 0) ice_error_prefix(err, "%s: ", row);
  free(row);
  return err->status;
}

void ice_members_warn_of_strays(const ice_members *members, const ice_log *log) {
  ice_names own = {0};
  for (int i = 0; i < members->count; i++)
    ice_names_set(&own, ice_file_name(members->items[i].result), i);
  int count = 0;
  DIR *listing = opendir(members->folder);
  for (const struct dirent *entry; listing && (entry = readdir(listing));)
    count += ice_name_matches(entry->d_name, "*.result.nc|*.result.outbin") &&
             ice_names_find(&own, entry->d_name, strlen(entry->d_name)) < 0;
  if (listing) closedir(listing);
  ice_names_free(&own);
  if (count)
    ice_warn(log,
             "%s also holds %d result%s that no row of %s gives; the overview lists only those of "
             "this ensemble",
             members->folder, count, count > 1 ? "s" : "", members->table);
}
