/* What a result says of the inversion that gave it its fields. */
#ifndef ICE_IO_COMMON_FIT_RECORD_H
#define ICE_IO_COMMON_FIT_RECORD_H

#include "base/types.h"

enum { ICE_MOST_FIT_STEPS = 1000 };
enum { ICE_FIT_COST, ICE_FIT_MEAN_MISFIT, ICE_FIT_RMS_MISFIT, ICE_FIT_SMOOTHING, ICE_FIT_COLUMNS };

typedef struct {
  int64_t steps, linear_solves;
  /* For the first guess and after each step, in the units of the file. */
  double history[ICE_FIT_COLUMNS][ICE_MOST_FIT_STEPS + 1];
} ice_fit_record;

static const struct {
  const char *path, *units, *long_name;
} ice_fit_columns[ICE_FIT_COLUMNS] = {
    {"inversion/cost", "1", "cost of the misfit and the prior, for each unit of observed area"},
    {"inversion/mean_misfit", "m yr-1", "mean of the misfit over the observed area"},
    {"inversion/rms_misfit", "m yr-1", "root mean square of the misfit over the observed area"},
    {"inversion/smoothing", "m", "length that weighed the prior in the cost"}};

#endif
