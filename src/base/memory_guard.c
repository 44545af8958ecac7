#include "base/memory_guard.h"

#include "base/memory.h"
#include "base/text.h"

bool ice_memory_guard(ice_status (*work)(void *arguments, ice_error *), void *arguments,
                      ice_error *err) {
  size_t shortage = 0;
  ICE_NOTING_SHORTAGE(&shortage, work(arguments, err));
  if (!shortage) return true;
  err->status = ICE_OK; /* this outranks an earlier failure */
  ice_fail(err, ICE_SYSTEM_FAULT,
           "out of memory, with %s more wanted; use more nodes, or a smaller mesh.refine",
           ice_bytes((double)shortage).text);
  return false;
}
