/* How long work learns that it must break off. */
#ifndef ICE_BASE_INTERRUPT_H
#define ICE_BASE_INTERRUPT_H

#include "base/types.h"

/* A zeroed one is never due. */
typedef struct {
  bool (*is_due)(void *context); /* collective; once true, it stays so */
  void *context;
} ice_interrupt;

static inline bool ice_interrupt_is_due(ice_interrupt interrupt) {
  return interrupt.is_due && interrupt.is_due(interrupt.context);
}

#endif
