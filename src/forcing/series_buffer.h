/* A series on the processor: the two records around the present, and their blend. */
#ifndef ICE_FORCING_SERIES_BUFFER_H
#define ICE_FORCING_SERIES_BUFFER_H

#include "forcing/signature.h"
#include "linalg/system.h"
#include "setup/series.h"

typedef struct {
  ice_series series;
  int variable; /* that it is of, or with a condition, the component */
  const ice_condition *condition;
  ice_location location;
  double *values; /* the back end's, and not its own */

  double *records[2];      /* for even numbers and for odd ones */
  double *ends[2];         /* of the span that was last sampled */
  int64_t held[2];         /* one more than the number of the entry in each */
  ice_checksum *checksums; /* for each record of the file; its size is NaN until that is read */
} ice_series_buffer;

/* Collective. Sets the values to those of a time, counted from the start [s]. */
ice_status ice_series_buffer_seek(ice_series_buffer *buffer, const ice_problem *problem,
                                  const ice_system *system, double elapsed, ice_error *err);

/* Collective. Sets `ends` to the values of two times, and leaves `values` alone. */
ice_status ice_series_buffer_sample(ice_series_buffer *buffer, const ice_problem *problem,
                                    const ice_system *system, double from, double to,
                                    ice_error *err);

/* The first of its times between these two, or else `until`. */
double ice_series_buffer_next_time(const ice_series_buffer *buffer, const ice_problem *problem,
                                   double elapsed, double until);

/* Collective. The mean checksum of its values from the start up to a time. Later moments weigh
 * more, so that the order of the records counts. */
ice_checksum ice_series_buffer_checksum(ice_series_buffer *buffer, const ice_problem *problem,
                                        double elapsed, ice_error *err);

void ice_series_buffer_free(ice_series_buffer *buffer, const ice_system *system);

#endif
