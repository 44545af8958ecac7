#include "app/signals.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int signalled = ICE_NO_CAUSE;

static void note_signal(int number) {
  signalled = number == SIGTERM  ? ICE_BY_SIGTERM
              : number == SIGINT ? ICE_BY_SIGINT
                                 : ICE_BY_SIGUSR1;
}

void ice_signals_catch(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  action.sa_flags |= (int)SA_RESETHAND;
  sigaction(SIGINT, &action, NULL);
}

ice_cause ice_signals_cause(void *unused) {
  (void)unused;
  return (ice_cause)signalled;
}
