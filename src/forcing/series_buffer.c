#include "forcing/series_buffer.h"

#include "base/memory.h"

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

static ice_checksum *checksum_for(ice_stream *stream, int64_t entry) {
  if (!stream->checksums) {
    int64_t count = 0;
    for (int64_t i = 0; i < stream->series.count; i++)
      count = ice_max(count, ice_series_record(&stream->series, i) + 1);
    stream->checksums = ice_alloc(count, sizeof *stream->checksums);
    for (int64_t i = 0; i < count; i++) stream->checksums[i].size = NAN;
  }
  return &stream->checksums[ice_series_record(&stream->series, entry)];
}

/* The caller frees the slab, even after a failure. */
static double *read_entry(ice_stream *stream, const ice_problem *problem, int64_t entry,
                          ice_error *err) {
  double *slab =
      stream->condition
          ? ice_series_read_source(problem, stream->condition, stream->variable, entry, err)
          : ice_series_read_variable(problem, stream->variable, entry, stream->location, err);
  ice_checksum *checksum = checksum_for(stream, entry);
  if (!err->status && isnan(checksum->size))
    *checksum = ice_checksum_of(&problem->mesh, (ice_field){stream->location, 0, slab},
                                stream->series.by_root);
  return slab;
}

static const double *fetch(ice_stream *stream, const ice_problem *problem, const ice_system *system,
                           int64_t record, ice_error *err) {
  double **place = &stream->records[record % 2];
  if (err->status || stream->held[record % 2] == record + 1) return *place;
  double *slab = read_entry(stream, problem, record, err);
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

static void add_entry(ice_checksum *total, double weight, ice_stream *stream,
                      const ice_problem *problem, int64_t entry, ice_error *err) {
  if (weight == 0 || err->status) return;
  if (isnan(checksum_for(stream, entry)->size)) free(read_entry(stream, problem, entry, err));
  ice_checksum_add(total, weight, *checksum_for(stream, entry));
}

/* Between two entries, the weighted values are a cubic in time. Simpson's rule is exact for that.
 */
ice_checksum ice_stream_checksum(ice_stream *stream, const ice_problem *problem, double elapsed,
                                 ice_error *err) {
  const ice_series *series = &stream->series;
  ice_checksum total = {0};
  for (double from = 0; from < elapsed;) {
    const double to = ice_stream_next_time(stream, problem, from, elapsed);
    const int64_t later = first_later(stream, problem, from), earlier = ice_max(later - 1, 0);
    const bool blends = later > 0 && later < series->count && !series->holds;
    const double origin = time_of(stream, problem, earlier);
    for (int point = 0; point < 3; point++) {
      const double time = from + (to - from) * point / 2;
      const double weight =
          (point == 1 ? 4 : 1) * (to - from) / elapsed * pow(1 + time / elapsed, 2);
      const double share =
          blends ? (time - origin) / (time_of(stream, problem, later) - origin) : 0;
      add_entry(&total, weight * (1 - share), stream, problem, earlier, err);
      add_entry(&total, weight * share, stream, problem, later, err);
    }
    from = to;
  }
  return total;
}

void ice_stream_free(ice_stream *stream, const ice_system *system) {
  free(stream->checksums);
  for (int i = 0; i < 2; i++) ice_system_release(system, stream->records[i]);
}
