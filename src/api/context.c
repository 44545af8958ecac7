#include "api/context.h"

#include "base/file_lock.h"
#include "base/memory_guard.h"

#include <icestream_mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)ICESTREAM_LOG_WARNING == ICE_LOG_WARNING &&
                   (int)ICESTREAM_LOG_INFO == ICE_LOG_INFO &&
                   (int)ICESTREAM_LOG_PROGRESS == ICE_LOG_PROGRESS,
               "levels reach the caller as they are");

/* ---- Entering and leaving the library. */

/* The threads of OpenMP keep their locale: none of them reads or writes text. */
static void enter(icestream_context *context) {
  ice_thread_settings *caller = &context->caller;
  caller->locale = uselocale(context->c_locale);
  fegetenv(&caller->arithmetic);
  fesetenv(FE_DFL_ENV);
  caller->threads = omp_get_max_threads();
  if (context->comm.threads)
    omp_set_num_threads((int)ice_min(context->comm.threads, caller->threads));
}

static void leave(const icestream_context *context) {
  omp_set_num_threads(context->caller.threads);
  fesetenv(&context->caller.arithmetic);
  uselocale(context->caller.locale);
}

static int report(icestream_context *context, const ice_error *err) {
  if (err->status) context->last_error = *err;
  switch (err->status) {
  case ICE_OK: return ICESTREAM_OK;
  case ICE_NOT_CONVERGED: return ICESTREAM_NOT_CONVERGED;
  case ICE_SYSTEM_FAULT: return ICESTREAM_SYSTEM_FAULT;
  case ICE_STOPPED: return ICESTREAM_INTERRUPTED;
  default: return ICESTREAM_BAD_INPUT;
  }
}

int ice_api_call(icestream_context *context, ice_status (*work)(void *arguments, ice_error *),
                 void *arguments) {
  if (!context) return ICESTREAM_BAD_INPUT;
  if (context->is_spent) return report(context, &context->last_error);
  ice_error err = {0};
  if (context->is_in_call)
    ice_fail(&err, ICE_BAD_INPUT,
             "a callback has called icestream on its own context; wait until the call returns");
  if (context->comm.size > 1 && !ice_mpi_is_running())
    ice_fail(&err, ICE_BAD_INPUT, "MPI has been finalised; finish with the models before that");
  if (err.status) return report(context, &err);

  context->is_in_call = true;
  context->is_interrupted = false;
  enter(context);
  if (!ice_memory_guard(work, arguments, &err)) {
    ice_file_lock_suspend(); /* for good, if a file was open */
    context->is_spent = true;
    ice_error_prefix(&err, "%s",
                     context->comm.size > 1 ? "this rank cannot go on, so call MPI_Abort: "
                                            : "this context cannot go on, so destroy it: ");
  }
  leave(context);
  context->is_in_call = false;
  return report(context, &err);
}

/* ---- Callbacks, which run with the caller's own settings. */

static void pass_message(void *data, int level, const char *text) {
  icestream_context *context = data;
  const int depth = ice_file_lock_suspend();
  leave(context);
  context->caller_log.write(context->caller_log.data, level, text);
  enter(context);
  ice_file_lock_resume(depth);
}

void icestream_set_log(icestream_context *context,
                       void (*write)(void *data, int level, const char *text), void *data) {
  if (!context) return;
  context->caller_log = (ice_log){write, data};
  context->log = (ice_log){write ? pass_message : NULL, context};
}

/* A rank without a callback still takes part, since another may have one. */
static bool poll_interrupt(void *data) {
  icestream_context *context = data;
  if (context->is_interrupted) return true;
  bool is_due = false;
  if (context->is_due) {
    leave(context);
    is_due = context->is_due(context->is_due_data) != 0;
    enter(context);
  }
  context->is_interrupted = ice_comm_any(&context->comm, is_due);
  return context->is_interrupted;
}

void icestream_set_interrupt(icestream_context *context, int (*is_due)(void *data), void *data) {
  if (!context) return;
  context->is_due = is_due;
  context->is_due_data = data;
}

/* ---- Creating and destroying. */

static void parse_backend(icestream_context *context, const char *name, ice_error *err) {
  static const char *const names[] = {[ICE_BACKEND_AUTO] = "auto",
                                      [ICE_BACKEND_CUDA] = "cuda",
                                      [ICE_BACKEND_CPU] = "cpu",
                                      [ICE_BACKEND_REFERENCE] = "reference"};
  for (int i = 0; i < ICE_COUNT(names); i++) {
    context->backend = (ice_backend_choice)i;
    if (strcmp(name, names[i]) == 0) return;
  }
  const char *number = strncmp(name, "cuda:", 5) == 0 ? name + 5 : "";
  const size_t digits = strspn(number, "0123456789");
  if (digits == 0 || digits > 4 || number[digits]) {
    ice_fail(err, ICE_BAD_INPUT,
             "'%s' is no back end; choose auto, cpu, reference, cuda, or cuda:N for GPU number N",
             name);
    return;
  }
  context->backend = ICE_BACKEND_CUDA;
  context->gpu = (int)strtol(number, NULL, 10);
}

/* Collective. */
static ice_status choose_backend(icestream_context *context, const char *name, ice_error *err) {
  parse_backend(context, name ? name : "auto", err);
  if (ice_agree(&context->comm, err)) return err->status;
  ice_backend_choice of_first = context->backend;
  ice_comm_broadcast(&context->comm, &of_first, sizeof of_first, 0);
  if (context->backend != of_first)
    ice_fail(err, ICE_BAD_INPUT, "ranks 0 and %d name different back ends; give all the same one",
             context->comm.rank);
  return ice_agree(&context->comm, err);
}

/* Collective. A duplicate keeps our messages apart from the caller's. */
static ice_status join(icestream_context *context, MPI_Comm ranks, ice_error *err) {
  if (!ice_mpi_is_running())
    return ice_fail(err, ICE_BAD_INPUT,
                    "MPI is not running; call MPI_Init first, or create a context for one rank");
  /* Open MPI makes a null pointer of a Fortran handle that it does not know. */
  if (!ranks || ranks == MPI_COMM_NULL)
    return ice_fail(err, ICE_BAD_INPUT,
                    "the communicator is null; create the context only on the ranks of the ice");
  int is_inter = 0;
  MPI_Comm_test_inter(ranks, &is_inter);
  if (is_inter)
    return ice_fail(err, ICE_BAD_INPUT,
                    "this is an intercommunicator; give the communicator of the ice's own ranks");
  MPI_Comm own;
  if (MPI_Comm_dup(ranks, &own) != MPI_SUCCESS)
    return ice_fail(err, ICE_SYSTEM_FAULT,
                    "MPI cannot duplicate the communicator; destroy contexts that are not in use");
  /* After a lost message the ranks could neither agree on a failure nor trust their answer. */
  MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
  context->comm = ice_comm_join(MPI_Comm_c2f(own));
  context->has_communicator = true;
  return ICE_OK;
}

/* `ranks` is NULL for one rank without MPI. */
static int create(const MPI_Comm *ranks, const char *backend, icestream_context **created) {
  if (!created) return ICESTREAM_BAD_INPUT;
  icestream_context *context = *created = malloc(sizeof *context);
  if (!context) return ICESTREAM_SYSTEM_FAULT;
  *context = (icestream_context){.comm = ice_comm_alone,
                                 .interrupt = {poll_interrupt, context},
                                 .gpu = -1,
                                 .c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
  ice_error err = {0};
  if (!ranks || !join(context, *ranks, &err)) choose_backend(context, backend, &err);
  if (context->comm.rank == 0) context->comm.log = &context->log;
  context->is_spent = err.status != ICE_OK;
  return report(context, &err);
}

int icestream_context_create(const char *backend, icestream_context **context) {
  return create(NULL, backend, context);
}

int icestream_context_create_mpi(MPI_Comm ranks, const char *backend, icestream_context **context) {
  return create(&ranks, backend, context);
}

int icestream_context_create_fortran(MPI_Fint ranks, const char *backend,
                                     icestream_context **context) {
  return icestream_context_create_mpi(ice_mpi_is_running() ? MPI_Comm_f2c(ranks) : MPI_COMM_NULL,
                                      backend, context);
}

void icestream_context_destroy(icestream_context *context) {
  if (!context) return;
  /* Freeing is collective, and a rank that has run out of memory is on its own. */
  const bool is_stranded = context->is_spent && context->last_error.status == ICE_SYSTEM_FAULT;
  if (context->has_communicator && !is_stranded && ice_mpi_is_running()) {
    MPI_Comm own = MPI_Comm_f2c(context->comm.handle);
    MPI_Comm_free(&own);
  }
  freelocale(context->c_locale);
  free(context);
}

const char *icestream_error(const icestream_context *context) {
  return context ? context->last_error.message : "the context is NULL; create one first";
}

const char *icestream_version(void) { return ICESTREAM_VERSION; }
