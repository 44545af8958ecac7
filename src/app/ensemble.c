#include "app/ensemble.h"

#include "app/lock.h"
#include "app/overview.h"
#include "app/status.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/text.h"
#include "ensemble/record.h"
#include "ensemble/survey.h"
#include "io/common/atomic_file.h"
#include "output/paths.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>

static const double OVERVIEW_PAUSE = 10; /* the least time between two, while members run [s] */

/* One launch of an ensemble. */
typedef struct {
  ice_ensemble *ensemble;
  const ice_comm *comm;
  ice_members *members;
  ice_processor processor;
  double wall_limit; /* 0 if it is not set [s] */
  ice_lock locks[2];
  int *queue, n_queued, n_ended;
  double longest;                      /* that a member has taken [s] */
  double last_progress, last_overview; /* as ice_clock() */
  bool has_news;                       /* since the last overview */
  atomic_int cause;                    /* for which members are to stop; all ranks have the same */
  bool is_out_of_time;
  ice_names warnings; /* that have been passed on */
} launch;

/* ---- Before any member runs. */

static void warn_of_overridden_sets(const launch *l) {
  const ice_arguments *arguments = l->ensemble->arguments;
  for (int i = 0; i < arguments->n_sets && arguments->operands[0]; i++) {
    char *key = ice_text_format("%.*s", (int)strcspn(arguments->sets[i], " ="), arguments->sets[i]);
    int count = 0;
    for (const ice_member *m = l->members->items; m < l->members->items + l->members->count; m++)
      for (int c = 0; c < m->row.n_cells; c++) count += strcmp(m->row.cells[c].key, key) == 0;
    if (count == l->members->count)
      ice_warn(l->comm->log, "setting %s has no effect, since every row of %s sets it too", key,
               l->members->table);
    free(key);
  }
}

/* It is settled once, so that no member ends up on the CPU because another has upset the GPU. */
static ice_status open_processor(launch *l, ice_error *err) {
  ice_request request = ice_arguments_request(l->ensemble->arguments);
  ice_row first = l->members->items[0].row;
  first.backend = l->ensemble->backend;
  first.gpu = l->ensemble->gpu;
  request.row = &first;
  ice_problem problem;
  ice_problem_open(&problem, &ice_comm_alone, request, err);
  const bool is_open =
      !ice_agree(l->comm, err) && !ice_processor_open(&l->processor, l->comm, &problem.deck, err);
  l->wall_limit = problem.deck.checkpoint.wall_limit;
  ice_problem_free(&problem);
  if (!is_open) return err->status;

  const ice_backend *backend = l->processor.backend;
  for (ice_member *m = l->members->items; m < l->members->items + l->members->count; m++) {
    m->row.backend = backend->is_gpu               ? ICE_BACKEND_CUDA
                     : backend == &ice_backend_cpu ? ICE_BACKEND_CPU
                                                   : ICE_BACKEND_REFERENCE;
    m->row.gpu = backend->is_gpu ? l->processor.device.number + 1 : 0;
  }
  ice_comm of_member = ice_comm_alone;
  of_member.log = l->comm->log;
  ice_processor_announce(&l->processor, &of_member);
  return ICE_OK;
}

/* Collective. A check needs no room in the working directory, unless the deck names a file. */
static ice_status check_places(const launch *l, ice_error *err) {
  const ice_deck *deck = l->ensemble->arguments->earlier;
  const ice_members *members = l->members;
  const bool writes = l->ensemble->task.writes;
  const char *folders[] = {writes || ice_deck_sets(deck, "output.file") ? members->folder : NULL,
                           members->checkpoint_folder};
  for (int i = 0; i < ICE_COUNT(folders) && !err->status; i++) {
    struct stat found;
    if (!folders[i]) continue;
    const bool exists = stat(folders[i], &found) == 0;
    if (exists && !S_ISDIR(found.st_mode))
      ice_fail(err, ICE_BAD_INPUT, "%s: this is no folder; move it away, or choose another name",
               folders[i]);
    char *probe = ice_text_format("%s%s", folders[i], exists ? "/members" : "");
    ice_atomic_file_check(l->comm, probe, err);
    free(probe);
  }
  const ice_member *writer = ice_members_find_writer(members, members->overview);
  if (writer)
    ice_fail(err, ICE_BAD_INPUT, "%s: member %s writes this file; give output.summary another name",
             members->overview, writer->name);
  if (!ice_agree(l->comm, err) && (writes || ice_deck_sets(deck, "output.summary")) &&
      !ice_atomic_file_check(l->comm, members->overview, err))
    ice_path_check_kind(l->comm, members->overview, ICE_SUMMARY_FILE, false, err);
  return err->status;
}

/* Collective. The lock of the usual overview stands for the folder, which shares its name. */
static ice_status claim_places(launch *l, ice_error *err) {
  const ice_members *members = l->members;
  const bool has_own = !ice_is_same_file(members->overview, members->usual_overview);
  if (ice_lock_take(&l->locks[0], l->comm, members->usual_overview, err) ||
      (ice_comm_any(l->comm, has_own) &&
       ice_lock_take(&l->locks[1], l->comm, members->overview, err)))
    return err->status;
  const char *folders[] = {members->folder, members->checkpoint_folder};
  for (int i = 0; i < ICE_COUNT(folders) && l->comm->rank == 0; i++)
    if (folders[i] && mkdir(folders[i], 0777) != 0 && errno != EEXIST)
      ice_fail(err, ICE_SYSTEM_FAULT, "%s: cannot be made (%s); check the disk", folders[i],
               strerror(errno));
  return ice_agree(l->comm, err);
}

/* Collective. */
static void read_records(const launch *l) {
  if (l->comm->rank == 0) ice_members_warn_of_strays(l->members, l->comm->log);
  for (ice_member *m = l->members->items; m < l->members->items + l->members->count; m++) {
    ice_record record = l->comm->rank == 0 ? ice_record_read(m) : (ice_record){0};
    ice_comm_broadcast(l->comm, &record, sizeof record, 0);
    const char *message = record.ending.message;
    ice_member_set_status(m, record.ending.status, *message ? message : NULL);
    m->is_skipped = ice_record_is_final(&record);
  }
}

/* Those that failed go last, or they could use up every turn of a job that requeues itself. */
static void fill_queue(launch *l) {
  l->queue = ice_alloc(l->members->count, sizeof *l->queue);
  for (int has_failed = 0; has_failed <= 1; has_failed++)
    for (int i = 0; i < l->members->count; i++) {
      const ice_member *member = &l->members->items[i];
      if (!member->is_skipped && (member->status != ICE_STOPPED) == has_failed)
        l->queue[l->n_queued++] = i;
    }
  if (l->n_queued < l->members->count)
    ice_say(l->comm->log, "Skipping %d of them, whose results in %s are up to date",
            l->members->count - l->n_queued, l->members->folder);
  for (const ice_member *m = l->members->items; m < l->members->items + l->members->count; m++)
    if (m->is_skipped && m->status)
      ice_warn(l->comm->log, "member %s has failed before, and is not tried again: %s", m->name,
               m->message);
}

/* ---- While they run. */

static ice_status write_overview(launch *l, const ice_error *ending, ice_error *err) {
  l->last_overview = ice_clock();
  l->has_news = false;
  if (l->comm->rank != 0 || !l->ensemble->task.writes) return ICE_OK;
  return ice_overview_write(l->members, l->ensemble->arguments->earlier->path, l->comm->size,
                            ending, err);
}

static ice_cause cause_for_members(void *data) { return (ice_cause)((launch *)data)->cause; }

static void work(void *data, ice_member_outcome *outcome) {
  const launch *l = data;
  ice_arguments arguments = *l->ensemble->arguments;
  arguments.stopper = (ice_stopper){arguments.stopper.began, cause_for_members, data};
  ice_member_carry_out(&l->members->items[outcome->member], l->ensemble->task, arguments, outcome);
}

/* What is wrong with the deck is wrong with every member, and is said once. */
static bool is_new(launch *l, const char *warning) {
  if (ice_names_find(&l->warnings, warning, strlen(warning)) >= 0) return false;
  ice_names_set(&l->warnings, warning, 0);
  return true;
}

static void ended(void *data, const ice_member_outcome *outcome) {
  launch *l = data;
  ice_member *member = &l->members->items[outcome->member];
  const ice_status status = outcome->ending.status;
  ice_member_set_status(member, status, outcome->ending.message);
  member->seconds = outcome->seconds;
  l->longest = fmax(l->longest, outcome->seconds);
  l->is_out_of_time |= status == ICE_STOPPED;
  l->has_news = true;

  char *line =
      ice_text_format("[%d/%d] Member %s: %s", ++l->n_ended, l->n_queued, member->name,
                      l->ensemble->task.writes || status ? ice_endings[status].name : "valid");
  if (l->ensemble->task.writes) ice_text_append(&line, " after %.3g s", outcome->seconds);
  if (outcome->n_warnings)
    ice_text_append(&line, ", with %d warning%s", outcome->n_warnings,
                    outcome->n_warnings > 1 ? "s" : "");
  ice_say(l->comm->log, "%s", line);
  free(line);
  if (outcome->n_warnings && is_new(l, outcome->first_warning))
    ice_warn(l->comm->log, "member %s: %s", member->name, outcome->first_warning);
  if (status && status != ICE_STOPPED && is_new(l, member->message))
    ice_warn(l->comm->log, "member %s has failed: %s", member->name, member->message);
}

/* A member cannot stop during its set-up, so none starts close to the wall limit. The first ones
 * always do, so that a job which is requeued always gains. */
static bool may_start(void *data) {
  launch *l = data;
  const ice_stopper stopper = l->ensemble->arguments->stopper;
  const double last_start = 0.99 * l->wall_limit - fmin(l->longest, 0.1 * l->wall_limit);
  const bool is_late = l->wall_limit > 0 && l->ensemble->task.writes && l->n_ended > 0 &&
                       ice_clock() - stopper.began >= last_start;
  int64_t asked[] = {ice_max(l->cause, stopper.cause(stopper.data)), l->is_out_of_time || is_late};
  ice_comm_max(l->comm, asked, ICE_COUNT(asked));
  l->cause = (int)asked[0];
  l->is_out_of_time = asked[1];
  if (l->ensemble->task.writes && ice_clock() - l->last_progress >= 1) {
    l->last_progress = ice_clock();
    ice_progress(l->comm->log, "%d of %d have ended; the logs are in %s", l->n_ended, l->n_queued,
                 l->members->folder);
  }
  if (l->has_news && ice_clock() - l->last_overview >= OVERVIEW_PAUSE)
    write_overview(l, NULL, &(ice_error){0}); /* the last one reports a failure */
  return !asked[0] && !asked[1];
}

/* ---- Afterwards. */

static ice_status sum_up(const launch *l, ice_error *err) {
  const ice_members *members = l->members;
  const ice_member *worst = members->items;
  int n_done = 0, n_stopped = 0;
  for (const ice_member *m = members->items; m < members->items + members->count; m++) {
    n_done += m->status == ICE_OK;
    n_stopped += m->status == ICE_STOPPED;
    if (ice_endings[m->status].exit_status > ice_endings[worst->status].exit_status) worst = m;
  }
  const int n_failed = members->count - n_done - n_stopped;
  if (n_stopped)
    return ice_fail(err, ICE_STOPPED,
                    "Stopped by %s with %d of %d members done, and %d failed; to go on, run it "
                    "again in the same way",
                    ice_cause_name(l->cause ? (ice_cause)l->cause : ICE_BY_WALL_LIMIT), n_done,
                    members->count, n_failed);
  if (!n_failed) return ICE_OK;
  ice_fail(err, worst->status, "%s", worst->message);
  ice_member_blame(worst, err);
  return ice_error_prefix(err, "%d of %d members failed; member %s: ", n_failed, members->count,
                          worst->name);
}

static ice_status finish(launch *l, ice_error *err) {
  const ice_log *log = l->comm->log;
  ice_error unwritten = {0};
  ice_progress_end(log);
  sum_up(l, err);
  write_overview(l, err, &unwritten);
  if (ice_agree(l->comm, &unwritten)) {
    if (err->status) ice_warn(log, "%s", err->message);
    *err = unwritten;
    return err->status;
  }
  l->ensemble->has_run = true;
  if (l->ensemble->task.writes)
    ice_say(log, "Wrote %s, which tells how each member ended; their files are in %s",
            l->members->overview, l->members->folder);
  else if (!err->status)
    ice_say(log, "The input is valid.");
  return err->status;
}

static void announce(const launch *l) {
  const ice_members *members = l->members;
  ice_memory_need on_cpu = {0}, on_gpu = {0};
  for (const ice_member *m = members->items; m < members->items + members->count; m++)
    if (m->on_cpu.host > on_cpu.host) on_cpu = m->on_cpu, on_gpu = m->on_gpu;
  ice_say(l->comm->log, "Ensemble of %s member%s, from %s", ice_count(members->count).text,
          members->count > 1 ? "s" : "", members->table);
  if (!l->ensemble->task.writes)
    ice_say(l->comm->log,
            "Memory set aside for the largest: %s on the cpu back end; on cuda, %s on the GPU and "
            "%s on its host",
            ice_bytes(on_cpu.host).text, ice_bytes(on_gpu.gpu).text, ice_bytes(on_gpu.host).text);
  warn_of_overridden_sets(l);
}

static ice_status prepare(launch *l, ice_error *err) {
  const ice_arguments *arguments = l->ensemble->arguments;
  if (arguments->restart)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "%s: an ensemble finds its members' checkpoints by itself, and skips those that "
        "are done; leave out --restart",
        arguments->earlier->path);
  if (!arguments->operands[0] && !arguments->output &&
      !ice_deck_sets(arguments->earlier, "output.file"))
    return ice_fail(
        err, ICE_BAD_INPUT,
        "there is no deck to name the members' folder after; give a name for the output");
  if (ice_members_read(l->members, l->comm, arguments->earlier, arguments->output, err) ||
      ice_members_survey(l->members, l->comm, ice_arguments_request(arguments), err) ||
      check_places(l, err))
    return err->status;
  announce(l);
  if (open_processor(l, err) || (l->ensemble->task.writes && claim_places(l, err)))
    return err->status;
  if (l->ensemble->task.writes) {
    ice_members_name_checkpoints(l->members, l->comm);
    read_records(l);
  }
  fill_queue(l);
  write_overview(l, NULL, err);
  return ice_agree(l->comm, err);
}

ice_status ice_ensemble_carry_out(ice_ensemble *ensemble, ice_error *err) {
  launch l = {ensemble, ensemble->comm, .members = &ensemble->members};
  if (!prepare(&l, err)) {
    ice_dispatch_members(&(ice_dispatch){l.comm, &l.processor, l.members, l.queue, l.n_queued, work,
                                         ended, may_start, &l});
    finish(&l, err);
  }
  if (l.processor.device.is_selected) ice_backend_cuda.select(l.processor.device.displaced);
  for (int i = 0; i < ICE_COUNT(l.locks); i++) ice_lock_release(&l.locks[i]);
  ice_names_free(&l.warnings);
  free(l.queue);
  return err->status;
}
