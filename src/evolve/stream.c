#include "evolve/stream.h"

#include <stdlib.h>

static double time_of(const ice_stream *stream, const ice_problem *problem, int64_t record) {
  return stream->series.times[record] - problem->deck.time.start;
}

/* Times that are closer than this, such as a record's and an output's, are meant as one [s]. */
static double rounding_at(const ice_problem *problem, double elapsed) {
  return 1e-14 * (fabs(problem->deck.time.start) + elapsed);
}

static int64_t first_later(const ice_stream *stream, const ice_problem *problem, double elapsed) {
  int64_t low = 0, high = stream->series.count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (time_of(stream, problem, middle) <= elapsed + rounding_at(problem, elapsed))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static const double *fetch(ice_stream *stream, const ice_problem *problem, const ice_system *system,
                           int64_t record, ice_error *err) {
  double **place = &stream->records[record % 2];
  if (err->status || stream->held[record % 2] == record + 1) return *place;
  double *slab =
      stream->condition
          ? ice_series_read_source(problem, stream->condition, stream->variable, record, err)
          : ice_series_read_variable(problem, stream->variable, record, stream->location, err);
  if (!err->status) {
    double *values = ice_domain_read(system->domain, stream->location, slab, sizeof *slab);
    ice_system_release(system, *place);
    *place = ice_system_upload(system, values, ice_domain_count(system->domain, stream->location),
                               sizeof *values);
    stream->held[record % 2] = record + 1;
    free(values);
  }
  free(slab);
  return *place;
}

ice_status ice_stream_seek(ice_stream *stream, const ice_problem *problem, const ice_system *system,
                           double elapsed, ice_error *err) {
  const int64_t later = first_later(stream, problem, elapsed), earlier = ice_max(later - 1, 0);
  ice_blend job = {.earlier = fetch(stream, problem, system, earlier, err),
                   .by_root = stream->series.by_root,
                   .out = stream->values};
  const double from = time_of(stream, problem, earlier);
  if (elapsed > from + rounding_at(problem, elapsed) && later < stream->series.count &&
      !stream->series.holds) {
    job.later = fetch(stream, problem, system, later, err);
    job.weight = (elapsed - from) / (time_of(stream, problem, later) - from);
  }
  if (!err->status)
    ICE_EACH(system, blend_records, &job, ice_domain_count(system->domain, stream->location));
  return err->status;
}

double ice_stream_next_time(const ice_stream *stream, const ice_problem *problem, double elapsed,
                            double until) {
  const int64_t later = first_later(stream, problem, elapsed);
  const double next = later < stream->series.count ? time_of(stream, problem, later) : until;
  return next < until - rounding_at(problem, until) ? next : until;
}

void ice_stream_free(ice_stream *stream, const ice_system *system) {
  for (int i = 0; i < 2; i++) ice_system_release(system, stream->records[i]);
}
