/* Data that a file gives at several times. Between two, values change linearly; beyond the first
 * and the last, they stay. */
#ifndef ICE_MODEL_SERIES_H
#define ICE_MODEL_SERIES_H

#include "model/problem.h"

typedef struct {
  int64_t count;       /* under 2 for what does not vary */
  const double *times; /* ascending [s] */
  bool holds;          /* values stay as they are until the next time, and jump there */
} ice_series;

/* The series behind a variable of the deck's expressions: a field that is read from a file, the
 * mesh file included, or a raster under `define`. For an expression that reads its own field, it is
 * that of the stored field. The mesh's fields hold the values at time.start. */
ice_series ice_series_of_variable(const ice_problem *problem, int variable);

/* The same for a boundary's value that names a file. */
ice_series ice_series_of_source(const ice_problem *problem, const ice_source *source);

/* Collective. A series' values at one of its times, checked, over this rank's slab of the refined
 * mesh: in SI units, but in bare ones for a raster under `define`. The caller frees them, even
 * after a failure. */
double *ice_series_read_variable(const ice_problem *problem, int variable, int64_t record,
                                 ice_location location, ice_error *err);

/* Collective. The same at the nodes of a boundary; other nodes get any value. */
double *ice_series_read_source(const ice_problem *problem, const ice_condition *condition,
                               int component, int64_t record, ice_error *err);

#endif
