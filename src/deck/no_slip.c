#include "base/memory.h"
#include "base/text.h"
#include "deck/deck.h"

ice_status ice_deck_prepend_no_slip(ice_deck *deck, const char *name, ice_error *err) {
  deck->conditions = ice_resize(deck->conditions, deck->n_conditions + 1, sizeof *deck->conditions);
  memmove(deck->conditions + 1, deck->conditions,
          (size_t)deck->n_conditions++ * sizeof *deck->conditions);
  ice_condition *first = deck->conditions;
  *first =
      (ice_condition){ice_text_copy(name), ICE_BC_VELOCITY, .origin = ice_text_copy(deck->path)};
  for (int i = 0; i < 2; i++)
    first->fixed[i] = (ice_source){ICE_SOURCE_NUMBER, 0, .origin = ice_text_copy(deck->path)};

  /* The deck that files store is written from the entries. */
  char *assignment = ice_text_format("boundaries.%s={type: velocity, vx: 0, vy: 0}", name);
  ice_deck_set(deck, assignment, err);
  free(assignment);
  return err->status;
}
