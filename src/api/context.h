/* What stands behind an icestream_context, and the way into the library from every public call. */
#ifndef ICE_API_CONTEXT_H
#define ICE_API_CONTEXT_H

#include "base/interrupt.h"
#include "comm/comm.h"
#include "deck/deck.h"

#include <fenv.h>
#include <icestream.h>
#include <locale.h>

/* The settings that each thread has for itself. */
typedef struct {
  locale_t locale;
  fenv_t arithmetic; /* rounding, and traps on exceptions */
  int threads;       /* of OpenMP */
} ice_thread_settings;

struct icestream_context {
  ice_comm comm;
  ice_interrupt interrupt; /* stays due until the public call returns */
  ice_backend_choice backend;
  int gpu; /* N of "cuda:N", or -1 */

  ice_log log;        /* comm.log on the first rank, which passes messages on to... */
  ice_log caller_log; /* ...this */
  int (*is_due)(void *data);
  void *is_due_data;

  locale_t c_locale;
  ice_thread_settings caller; /* kept during a call */
  bool has_communicator, is_in_call, is_interrupted;
  bool is_spent; /* its creation or an allocation has failed, so its models must not be touched */
  ice_error last_error;
};

/* Runs `work` with the library's settings for this thread, keeps the message of a failure, and
 * returns an icestream_status. It is collective only if `work` is. `work` is not run if the
 * context is NULL, spent or already in a call, or if MPI has been finalised.
 *
 * A failed allocation abandons `work` where it stands and spends the context. So destroy a model
 * through this call too: one that is half built is then left alone. */
int ice_api_call(icestream_context *context, ice_status (*work)(void *arguments, ice_error *),
                 void *arguments);

#endif
