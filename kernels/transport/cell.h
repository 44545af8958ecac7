/* The cells of the finite-volume scheme for thickness, which docs/time.md explains. A cell is
 * bounded by lines from the middles of its triangles to those of their sides. */
#ifndef ICE_TRANSPORT_CELL_H
#define ICE_TRANSPORT_CELL_H

#include "fields/walls.h"

/* All but the last add up to the change in volume. */
typedef enum {
  ICE_BUDGET_SURFACE,
  ICE_BUDGET_BASAL_MELT,
  ICE_BUDGET_GROUNDED_MELT,
  ICE_BUDGET_FRONT, /* by calving, or by flowing out across a front */
  ICE_BUDGET_FRONTAL_MELT,
  ICE_BUDGET_BOUNDARY, /* through other open sides, and by prescribing a thickness */
  ICE_BUDGET_MIN_THICKNESS,
  ICE_BUDGET_ICEBERGS,
  ICE_BUDGET_GROUNDING_LINE, /* what leaves grounded ice, for a shelf or across a front */
  ICE_BUDGET_TERMS
} ice_budget_term;

typedef struct {
  double area;     /* [m^2] */
  double outflow;  /* through all its edges, per metre of thickness [m^2 s^-1] */
  double tendency; /* of its thickness by flow, at the start of the step [m s^-1] */
  double melting;  /* the share of its area that melts as floating ice does */
  double enclosed; /* the part of that share which the ocean does not reach */
} ice_cell;

/* Where a sharp front crosses a cell during a step, only part of that cell has ice. Its thickness
 * still flows as if all of it had, and front/settle.h then squares that with its volume. */
typedef struct {
  bool is_cut;
  double mean_area; /* with ice, over the step [m^2] */
  double volume;    /* that it began with, and has gained since [m^3] */
} ice_rim_cell;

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
  ice_rim_cell *rim;      /* likewise, once there is a sharp front; or else NULL */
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

ICE_POINTWISE void ice_budget_add(const ice_sheet *sheet, ice_budget_term term, ice_local vertex,
                                  double volume) {
  if (volume != 0) sheet->budget[(int64_t)term * sheet->n_owned + vertex] += volume;
}

ICE_POINTWISE double ice_budget_entry(const ice_transport *transport, ice_local v) {
  return transport->sheet.budget[(int64_t)transport->term * transport->sheet.n_owned + v];
}

ICE_POINTWISE bool ice_is_grounded(const ice_sheet *sheet, ice_local v) {
  return ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) > 0;
}

/* Books what a front takes from a cell [m^3]. From grounded ice, that is discharge too. */
ICE_POINTWISE void ice_book_at_front(const ice_sheet *sheet, ice_budget_term term, ice_local v,
                                     double taken) {
  ice_budget_add(sheet, term, v, -taken);
  if (ice_is_grounded(sheet, v)) ice_budget_add(sheet, ICE_BUDGET_GROUNDING_LINE, v, taken);
}

ICE_POINTWISE bool ice_cell_is_cut(const ice_transport *transport, ice_local v) {
  return transport->rim && transport->rim[v].is_cut;
}

/* Books a gain that a cell's own volume does not follow from [m^3]. */
ICE_POINTWISE void ice_cell_gains(const ice_transport *transport, ice_budget_term term, ice_local v,
                                  double volume) {
  ice_budget_add(&transport->sheet, term, v, volume);
  if (ice_cell_is_cut(transport, v)) transport->rim[v].volume += volume;
}

/* The rates at which a cell gains ice, in the order of the budget's terms [m s^-1]. */
enum { ICE_SOURCES = ICE_BUDGET_GROUNDED_MELT + 1 };
typedef struct {
  double rate[ICE_SOURCES], gain, loss;
} ice_sources;

/* Snow makes no ice on open water. Nor does it beside ice, which would then spread by a cell a step
 * without moving. It does cover a hollow that the ocean cannot reach. */
ICE_POINTWISE ice_sources ice_sources_at(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  const ice_cell *cell = &transport->cells[v];
  const bool is_sea = ice_is_bare(sheet, v) &&
                      ice_sheet_at(sheet, ICE_FIELD_OCEAN_LEVELSET, v) < 0 &&
                      (ice_is_ocean(sheet, v) || ice_is_beyond_front(sheet, v));
  ice_sources sources = {
      {ice_sheet_at(sheet, ICE_FIELD_SURFACE_MASS_BALANCE, v),
       (cell->enclosed - cell->melting) * ice_sheet_at(sheet, ICE_FIELD_BASAL_MELT, v),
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
