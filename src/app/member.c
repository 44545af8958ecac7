#include "app/member.h"

#include "base/clock.h"
#include "ensemble/record.h"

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

/* The first record is for a job that is killed: it makes the checkpoints that follow its own. */
static void run_with_record(const ice_member *member, ice_member_task task,
                            ice_arguments *arguments, const ice_comm *comm, ice_error *err) {
  member_log *log = comm->log->data;
  ice_record record = ice_record_read(member);
  arguments->output = member->result;
  arguments->restart = ice_record_checkpoint(&record, member);
  record.result = 0;
  record.ending = (ice_error){.status = ICE_STOPPED};
  if (!ice_record_write(&record, member, err) &&
      !open_log(log, comm->log, member, arguments->restart != NULL, err))
    task.command(arguments, comm, err);
  /* The message's advice, to use --restart, is for a single run. */
  if (err->status == ICE_STOPPED) err->message[strcspn(err->message, ";")] = '\0';

  record.result = ice_file_stamp(member->result);
  record.ending = *err;
  ice_error unwritten = {0};
  if (ice_record_write(&record, member, &unwritten))
    ice_fail(err, ICE_SYSTEM_FAULT, "%s", unwritten.message);
  if (!err->status && !member->keeps_checkpoint && ice_record_checkpoint(&record, member))
    unlink(member->checkpoint);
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
