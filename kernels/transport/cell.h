/* The cells of the finite-volume scheme for thickness, which docs/time.md explains. A cell is
 * bounded by lines from the middles of its triangles to those of their sides. */
#ifndef ICE_TRANSPORT_CELL_H
#define ICE_TRANSPORT_CELL_H

#include "fields/sheet.h"

/* All but the last add up to the change in volume. */
typedef enum {
  ICE_BUDGET_SURFACE,
  ICE_BUDGET_BASAL_MELT,
  ICE_BUDGET_GROUNDED_MELT,
  ICE_BUDGET_FRONT,
  ICE_BUDGET_BOUNDARY, /* through other open sides, and by prescribing a thickness */
  ICE_BUDGET_MIN_THICKNESS,
  ICE_BUDGET_ICEBERGS,
  ICE_BUDGET_GROUNDING_LINE, /* what goes afloat across it */
  ICE_BUDGET_TERMS
} ice_budget_term;

typedef struct {
  double area;     /* [m^2] */
  double outflow;  /* through all its edges, per metre of thickness [m^2 s^-1] */
  double tendency; /* of its thickness by flow, at the start of the step [m s^-1] */
  double melting;  /* the share of its area that melts as floating ice does */
} ice_cell;

/* What a cell needs to know of its neighbours, beyond their thickness. */
typedef struct {
  double east, north; /* the gradient of thickness */
  double most;        /* the thickness that may flow out, if the cell is not to run dry [m] */
} ice_slope;

/* Arrays are the back end's. */
typedef struct {
  ice_sheet sheet;  /* a copy, taken at the start of each step */
  ice_vec2 *before; /* the velocity of the solve before the last */

  ice_cell *cells;        /* for each owned vertex */
  bool *is_fixed;         /* for each of those, whether it keeps its thickness */
  double *budget;         /* for each term, an entry for each of those [m^3] */
  ice_slope *slopes;      /* for each vertex */
  double *predicted;      /* the thickness at the end of the step, to first order */
  float *relaxation_rate; /* for each face [s^-1] */

  const double *flowing; /* the thickness that this stage of the step moves */
  double step;           /* [s] */
  double trend;          /* the share of the last change in velocity that a guess adds */
  bool is_first;         /* step */
  bool has_budgeted;     /* since the budget was last closed */
  int term;              /* that is being summed */
} ice_transport;

ICE_POINTWISE void ice_budget_add(const ice_transport *transport, ice_budget_term term,
                                  ice_local vertex, double volume) {
  if (volume != 0) transport->budget[(int64_t)term * transport->sheet.n_owned + vertex] += volume;
}

ICE_POINTWISE double ice_budget_entry(const ice_transport *transport, ice_local v) {
  return transport->budget[(int64_t)transport->term * transport->sheet.n_owned + v];
}

/* The rates at which a cell gains ice, in the order of the budget's terms [m s^-1]. */
enum { ICE_SOURCES = ICE_BUDGET_GROUNDED_MELT + 1 };
typedef struct {
  double rate[ICE_SOURCES], gain, loss;
} ice_sources;

/* Snow makes no ice on the open sea. Nor does it beside ice, which would then spread by a cell a
 * step without moving. */
ICE_POINTWISE ice_sources ice_sources_at(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_cell *cell = &transport->cells[v];
  const bool is_sea = ice_sheet_at(sheet, ICE_FIELD_THICKNESS, v) < sheet->thinnest &&
                      ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) < 0;
  ice_sources sources = {{ice_sheet_at(sheet, ICE_FIELD_SURFACE_MASS_BALANCE, v),
                          -cell->melting * ice_sheet_at(sheet, ICE_FIELD_BASAL_MELT, v),
                          (cell->melting - 1) * ice_sheet_at(sheet, ICE_FIELD_GROUNDED_MELT, v)},
                         0,
                         0};
  ICE_UNROLL
  for (int i = 0; i < ICE_SOURCES; i++) {
    if (is_sea) sources.rate[i] = fmin(sources.rate[i], 0.0);
    sources.gain += fmax(sources.rate[i], 0.0);
    sources.loss -= fmin(sources.rate[i], 0.0);
  }
  return sources;
}

#endif
