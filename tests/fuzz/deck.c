/* Decks, from each of the places that one can come from. No file that a deck names is opened. */
#include "fuzz.h"

#include "deck/deck.h"

/* Every result carries this text, and the next run reads it. */
static void require_text_to_load(const ice_deck *deck) {
  char *stored = ice_deck_text(deck);
  ice_deck next;
  ice_error err = {0};
  ice_deck_from_mesh(&next, "result.nc");
  require(!ice_deck_resolve(&next, stored, &err), "a result can be the mesh of a run", &err);
  ice_deck_free(&next);
  free(stored);
}

static void load(const char *yaml, const char *assignment, const char *stored) {
  ice_deck deck;
  ice_error err = {0};
  if (!ice_deck_from_text(&deck, "runs/a.yaml", yaml, &err) &&
      !(assignment && ice_deck_set(&deck, assignment, &err)) &&
      !ice_deck_resolve(&deck, stored, &err))
    require_text_to_load(&deck);
  require_success_or_refusal(&err);
  ice_deck_free(&deck);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char least[] = "mesh.file: m.nc";
  char *text = as_text(data, size);
  if (text[strcspn(text, "=:\n")] == '=') {
    load(least, text, NULL);
  } else {
    load(text, NULL, NULL);
    load(least, NULL, text);
  }
  free(text);
  return 0;
}
