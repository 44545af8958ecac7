#include "app/member.h"

#include "base/clock.h"
#include "ensemble/record.h"
#include "ensemble/survey.h"
#include "output/backup.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static const double PROGRESS_PAUSE = 30; /* between two such lines of a log [s] */

typedef struct {
  FILE *file; /* or NULL */
  double last_progress;
  ice_member_outcome *outcome;
} member_log;

static void add_line(const member_log *log, const char *prefix, const char *text) {
  if (!log->file) return;
  fputs(prefix, log->file);
  fputs(text, log->file);
  fputs("\n", log->file);
  fflush(log->file);
}

static void write_log(void *data, int level, const char *text) {
  member_log *log = data;
  ice_member_outcome *outcome = log->outcome;
  if (level == ICE_LOG_PROGRESS) {
    if (!*text || ice_clock() - log->last_progress < PROGRESS_PAUSE) return;
    log->last_progress = ice_clock();
  }
  if (level == ICE_LOG_WARNING && outcome->n_warnings++ == 0)
    snprintf(outcome->first_warning, sizeof outcome->first_warning, "%s", text);
  add_line(log, level == ICE_LOG_WARNING ? "warning: " : "", text);
}

static ice_status open_log(member_log *log, const ice_log *to, const ice_member *member,
                           bool goes_on, ice_error *err) {
  log->file = fopen(member->log, goes_on ? "ae" : "we");
  if (!log->file)
    return ice_fail(err, ICE_SYSTEM_FAULT, "%s: cannot be written (%s); check the folder",
                    member->log, strerror(errno));
  ice_say(to, "Member %s, from row %d of %s", member->name, member->number, member->row.table);
  for (int i = 0; i < member->row.n_cells; i++)
    ice_say(to, "  %s: %s", member->row.cells[i].key, member->row.cells[i].value);
  return ICE_OK;
}

/* Earlier checkpoints leave first, wherever a later launch might look for them. So all that it
 * finds beside this record are the member's own, even if this job is killed. */
static ice_status begin(const ice_member *member, ice_record *record, const ice_log *log,
                        ice_error *err) {
  if (record->is_new && (ice_backup_set_aside(log, member->usual_checkpoint, err) ||
                         ice_backup_set_aside(log, ice_member_checkpoint(member), err)))
    return err->status;
  record->result = 0;
  record->ending = (ice_error){.status = ICE_STOPPED};
  return ice_record_write(record, member, err);
}

static void run_on_surveyed_input(const ice_member *member, ice_member_task task,
                                  const ice_arguments *arguments, const ice_comm *comm,
                                  ice_record *record, ice_error *err) {
  const ice_request request = ice_arguments_request(arguments);
  if (!ice_member_is_as_surveyed(member, request)) {
    ice_fail(err, ICE_BAD_INPUT,
             "an input file has changed since the ensemble was launched; run it again, so that all "
             "members have the same input");
    return;
  }
  task.command(arguments, comm, err);
  /* The message's advice, to use --restart, is for a single run. */
  if (err->status == ICE_STOPPED) err->message[strcspn(err->message, ";")] = '\0';
  if (ice_member_is_as_surveyed(member, request)) return;
  const char *mixed = "an input file has changed while this member ran, so it may have read either "
                      "version; the next launch starts it afresh";
  if (err->status)
    ice_warn(comm->log, "%s", mixed);
  else
    ice_fail(err, ICE_BAD_INPUT, "%s", mixed);
  record->stamp = 0;
}

/* What a member that has failed did not write would pass for its result. A file that another
 * program has saved stays, and so do the steps that lead up to the member's checkpoint. */
static void clear_earlier_files(const ice_member *member, uint64_t result, uint64_t summary,
                                bool goes_on, const ice_log *log) {
  ice_inventory found;
  ice_error unmoved = {0};
  ice_inventory_take(&found, member->result, &(ice_error){0});
  if (ice_file_stamp(member->result) == result && !found.is_resaved &&
      (found.kind == ICE_RESULT_FILE || found.kind == ICE_OUTBIN_FILE) &&
      !(goes_on && found.is_in_time) && ice_backup_set_aside(log, member->result, &unmoved))
    ice_warn(log, "%s", unmoved.message);
  ice_inventory_free(&found);
  ice_inventory_take(&found, member->summary, &(ice_error){0});
  if (ice_file_stamp(member->summary) == summary && found.kind == ICE_SUMMARY_FILE)
    unlink(member->summary);
  ice_inventory_free(&found);
}

static void run_with_record(const ice_member *member, ice_member_task task,
                            ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  member_log *log = comm->log->data;
  ice_record record = ice_record_read(member);
  const char *checkpoint = ice_member_checkpoint(member);
  const bool goes_on = !record.is_new && ice_file_stamp(checkpoint);
  const uint64_t result = ice_file_stamp(member->result), summary = ice_file_stamp(member->summary);
  arguments->output = member->result;
  arguments->restart = goes_on ? checkpoint : NULL;
  const bool has_begun =
      !open_log(log, comm->log, member, goes_on, err) && !begin(member, &record, comm->log, err);
  if (has_begun) run_on_surveyed_input(member, task, arguments, comm, &record, err);
  if (err->status && err->status != ICE_STOPPED)
    clear_earlier_files(member, result, summary, goes_on, comm->log);

  record.result = ice_file_stamp(member->result);
  record.ending = *err;
  ice_error unwritten = {0};
  if (has_begun && ice_record_write(&record, member, &unwritten))
    ice_fail(err, ICE_SYSTEM_FAULT, "%s", unwritten.message);
  if (!err->status) unlink(checkpoint);
  if (err->status) add_line(log, err->status == ICE_STOPPED ? "" : "error: ", err->message);
  if (log->file) fclose(log->file);
}

void ice_member_carry_out(const ice_member *member, ice_member_task task, ice_arguments arguments,
                          ice_member_outcome *outcome) {
  member_log kept = {.last_progress = ice_clock(), .outcome = outcome};
  ice_log log = {write_log, &kept};
  ice_comm comm = ice_comm_alone;
  comm.log = &log;
  ice_row row = member->row;
  arguments.row = &row;
  arguments.began = ice_clock();
  if (task.writes) {
    run_with_record(member, task, &arguments, &comm, &outcome->ending);
  } else {
    row.summary = row.checkpoint = NULL; /* their folder is not there yet */
    task.command(&arguments, &comm, &outcome->ending);
  }
}
