#include "deck/times.h"

#include "base/memory.h"
#include "deck/entries.h"

static const double MOST_OUTPUT_TIMES = 1e6;

ice_status ice_times_check(ice_deck *deck, ice_error *err) {
  const ice_entry *end = ice_entries_under(deck->entries, "time.end");
  const double span = deck->time.end - deck->time.start;
  deck->time.evolves = end != NULL;
  if (end && span < 0)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: time.end is %.15g, which is before time.start (%.15g); make it later",
                    end->origin, deck->time.end / deck->year, deck->time.start / deck->year);
  if (end && deck->output.every > 0 && span / deck->output.every > MOST_OUTPUT_TIMES)
    return ice_fail(
        err, ICE_BAD_INPUT,
        "%s: output.every asks for %.3g steps in the result, and the most is %g; make it longer",
        ice_entries_under(deck->entries, "output.every")->origin, span / deck->output.every,
        MOST_OUTPUT_TIMES);
  return ICE_OK;
}

/* An end that is an output time but for rounding becomes that very time. A run then takes the same
 * steps up to it as a longer one does. */
double *ice_deck_output_times(const ice_deck *deck, int64_t *count) {
  const double span = deck->time.end - deck->time.start;
  const double every = deck->output.every > 0 ? deck->output.every : span;
  const double intervals = span > 0 ? span / every : 0, whole = round(intervals);
  const bool ends_on_one = whole > 0 && fabs(intervals - whole) < 1e-7;
  *count = 1 + (int64_t)(ends_on_one ? whole : ceil(intervals));
  double *times = ice_alloc(*count, sizeof *times);
  for (int64_t i = 1; i < *count; i++)
    times[i] = i < *count - 1 || ends_on_one ? (double)i * every : span;
  return times;
}
