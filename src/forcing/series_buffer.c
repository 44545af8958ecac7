#include "forcing/series_buffer.h"

#include "base/memory.h"
#include "state/transfer.h"

static double time_of(const ice_series_buffer *buffer, const ice_problem *problem, int64_t record) {
  return buffer->series.times[record] - problem->deck.time.start;
}

/* Times that are closer than this, such as a record's and an output's, are meant as one [s]. */
static double rounding_at(const ice_problem *problem, double elapsed) {
  return 1e-14 * (fabs(problem->deck.time.start) + elapsed);
}

static int64_t first_later(const ice_series_buffer *buffer, const ice_problem *problem,
                           double elapsed) {
  int64_t low = 0, high = buffer->series.count;
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (time_of(buffer, problem, middle) <= elapsed + rounding_at(problem, elapsed))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static ice_checksum *checksum_for(ice_series_buffer *buffer, int64_t entry) {
  if (!buffer->checksums) {
    int64_t count = 0;
    for (int64_t i = 0; i < buffer->series.count; i++)
      count = ice_max(count, ice_series_record(&buffer->series, i) + 1);
    buffer->checksums = ice_alloc(count, sizeof *buffer->checksums);
    for (int64_t i = 0; i < count; i++) buffer->checksums[i].size = NAN;
  }
  return &buffer->checksums[ice_series_record(&buffer->series, entry)];
}

/* The caller frees the slab, even after a failure. */
static double *read_entry(ice_series_buffer *buffer, const ice_problem *problem, int64_t entry,
                          ice_error *err) {
  double *slab =
      buffer->condition
          ? ice_series_read_source(problem, buffer->condition, buffer->variable, entry, err)
          : ice_series_read_variable(problem, buffer->variable, entry, buffer->location, err);
  ice_checksum *checksum = checksum_for(buffer, entry);
  if (!err->status && isnan(checksum->size))
    *checksum = ice_checksum_of(&problem->mesh, (ice_field){buffer->location, 0, slab},
                                buffer->series.by_root);
  return slab;
}

static const double *fetch(ice_series_buffer *buffer, const ice_problem *problem,
                           const ice_system *system, int64_t record, ice_error *err) {
  double **place = &buffer->records[record % 2];
  if (err->status || buffer->held[record % 2] == record + 1) return *place;
  double *slab = read_entry(buffer, problem, record, err);
  if (!err->status) {
    ice_system_release(system, *place);
    *place = ice_import_new(system, (ice_field){.values = slab}, buffer->location);
    buffer->held[record % 2] = record + 1;
  }
  free(slab);
  return *place;
}

static ice_status blend(ice_series_buffer *buffer, const ice_problem *problem,
                        const ice_system *system, double elapsed, ice_blend job, ice_error *err) {
  const int64_t later = first_later(buffer, problem, elapsed), earlier = ice_max(later - 1, 0);
  job.earlier = fetch(buffer, problem, system, earlier, err);
  job.by_root = buffer->series.by_root;
  const double from = time_of(buffer, problem, earlier);
  if (elapsed > from + rounding_at(problem, elapsed) && later < buffer->series.count &&
      !buffer->series.holds) {
    job.later = fetch(buffer, problem, system, later, err);
    job.weight = (elapsed - from) / (time_of(buffer, problem, later) - from);
  }
  if (!err->status)
    ICE_EACH(system, blend_records, &job, ice_domain_count(system->domain, buffer->location));
  return err->status;
}

ice_status ice_series_buffer_seek(ice_series_buffer *buffer, const ice_problem *problem,
                                  const ice_system *system, double elapsed, ice_error *err) {
  return blend(buffer, problem, system, elapsed, (ice_blend){.out = buffer->values}, err);
}

ice_status ice_series_buffer_sample(ice_series_buffer *buffer, const ice_problem *problem,
                                    const ice_system *system, double from, double to,
                                    ice_error *err) {
  const ice_local count = ice_domain_count(system->domain, buffer->location);
  for (int i = 0; i < 2; i++) {
    if (!buffer->ends[i]) buffer->ends[i] = ice_system_array(system, count, sizeof(double));
    blend(buffer, problem, system, i ? to : from, (ice_blend){.out = buffer->ends[i]}, err);
  }
  return err->status;
}

double ice_series_buffer_next_time(const ice_series_buffer *buffer, const ice_problem *problem,
                                   double elapsed, double until) {
  const int64_t later = first_later(buffer, problem, elapsed);
  const double next = later < buffer->series.count ? time_of(buffer, problem, later) : until;
  return next < until - rounding_at(problem, until) ? next : until;
}

static void add_entry(ice_checksum *total, double weight, ice_series_buffer *buffer,
                      const ice_problem *problem, int64_t entry, ice_error *err) {
  if (weight == 0 || err->status) return;
  if (isnan(checksum_for(buffer, entry)->size)) free(read_entry(buffer, problem, entry, err));
  ice_checksum_add(total, weight, *checksum_for(buffer, entry));
}

/* Between two entries, the weighted values are a cubic in time. Simpson's rule is exact for that.
 */
ice_checksum ice_series_buffer_checksum(ice_series_buffer *buffer, const ice_problem *problem,
                                        double elapsed, ice_error *err) {
  const ice_series *series = &buffer->series;
  ice_checksum total = {0};
  for (double from = 0; from < elapsed;) {
    const double to = ice_series_buffer_next_time(buffer, problem, from, elapsed);
    const int64_t later = first_later(buffer, problem, from), earlier = ice_max(later - 1, 0);
    const bool blends = later > 0 && later < series->count && !series->holds;
    const double origin = time_of(buffer, problem, earlier);
    for (int point = 0; point < 3; point++) {
      const double time = from + (to - from) * point / 2;
      const double weight =
          (point == 1 ? 4 : 1) * (to - from) / elapsed * pow(1 + time / elapsed, 2);
      const double share =
          blends ? (time - origin) / (time_of(buffer, problem, later) - origin) : 0;
      add_entry(&total, weight * (1 - share), buffer, problem, earlier, err);
      add_entry(&total, weight * share, buffer, problem, later, err);
    }
    from = to;
  }
  return total;
}

void ice_series_buffer_free(ice_series_buffer *buffer, const ice_system *system) {
  free(buffer->checksums);
  for (int i = 0; i < 2; i++) {
    ice_system_release(system, buffer->records[i]);
    ice_system_release(system, buffer->ends[i]);
  }
}
