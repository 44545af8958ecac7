/* The ice as it evolves. Each vertex stands for a cell: a third of each of its triangles, bounded
 * by lines from their middles to those of their sides. docs/time.md explains the scheme. */
#ifndef ICE_TRANSPORT_CELL_H
#define ICE_TRANSPORT_CELL_H

#include "base/atomic.h"
#include "physics/constraint.h"
#include "physics/element.h"

/* Thinner ice lies still: its velocity would hardly show in the residual, and be arbitrary [m]. */
#define ICE_THINNEST_FLOWING 0.1

/* What a side of a triangle is. A corner has these for its side to the next corner, and moved up by
 * ICE_SIDE_BITS, for its side to the last. */
enum {
  ICE_SIDE_FRONT = 1, /* it bears the pressure of the ice and the sea */
  ICE_SIDE_OPEN = 2,  /* it ends the room that ice has, and is no wall */
  ICE_SIDE_BITS = 2
};

/* The volumes of ice that are booked. All but the last add up to the change in volume. */
typedef enum {
  ICE_BUDGET_SURFACE,
  ICE_BUDGET_BASAL_MELT,
  ICE_BUDGET_GROUNDED_MELT,
  ICE_BUDGET_FRONT,
  ICE_BUDGET_BOUNDARY, /* through other open sides, and to keep a thickness fixed */
  ICE_BUDGET_MIN_THICKNESS,
  ICE_BUDGET_ICEBERGS,
  ICE_BUDGET_GROUNDING_LINE, /* what goes afloat across it */
  ICE_BUDGET_TERMS
} ice_budget_term;

typedef struct {
  double area;       /* [m^2] */
  double outflow;    /* through all its edges, per metre of thickness [m^2 s^-1] */
  double melting;    /* the share of its area that melts as floating ice does */
  double tendency;   /* of its thickness by flow, at the start of the step [m s^-1] */
  int32_t n_icy;     /* triangles */
  uint8_t holds;     /* bits for drag on the ground, and for each fixed component of velocity */
  bool needs_anchor; /* it has just lost its drag, and nothing else */
  bool is_fixed;     /* in thickness */
} ice_cell;

/* A vertex is bare if none of its triangles has ice. It is anchored if all have, one has drag, and
 * it is no pinch, so that the drag holds them all. */
enum { ICE_BARE, ICE_ICY, ICE_ANCHORED };

/* What a cell needs to know of its neighbours, beyond their thickness. */
typedef struct {
  double east, north; /* the gradient of thickness */
  double most;        /* the thickness that may flow out, if the cell is not to run dry [m] */
} ice_slope;

/* What loops tell the host. Each only ever rises, so that ranks can take the highest. */
typedef struct {
  int64_t inverse_step; /* the bits of the inverse of the longest safe step [s^-1] */
  int64_t may_be_loose; /* whether ice has changed in a way that could have set some adrift */
  int64_t invalid;      /* one more than the number of an evaluation that gave a forbidden value */
  int64_t needs_friction; /* whether a sheet that lacks it has grounded ice */
} ice_signals;

/* Arrays are the back end's. Faces and vertices are those of the domain. */
typedef struct {
  ice_glacier glacier; /* its ice level set is at the faces, and follows from the thickness */
  bool grounding_line_moves, bed_moves;
  bool lacks_friction; /* which a deck may, as long as all its ice floats */

  const ice_vec2 *position, *directions;
  const ice_local *triangles;
  const ice_local *corner_start, *corner; /* those at each owned vertex, as 3 * face + corner */
  const uint8_t *sides;                   /* for each of those corners */
  const bool *in_extent;                  /* for each face, whether ice may be on it */
  const bool *is_pinch; /* for each vertex, whether parts of that room only touch there */
  const int32_t *walls;
  ice_local n_owned;

  ice_vec2 *load;
  int32_t *constraint;
  int32_t *cover;                    /* for each vertex: ICE_BARE, ICE_ICY or ICE_ANCHORED */
  const ice_vec2 *velocity, *before; /* of the last two solves */
  ice_vec2 *guess;                   /* for the next */

  ice_cell *cells;   /* for each owned vertex */
  double *books;     /* for each book, an entry for each owned vertex [m^3] */
  ice_slope *slopes; /* for each vertex */
  double *predicted; /* the thickness at the end of the step, to first order */
  float *relaxation_rate;
  const bool *is_loose; /* for each face */
  ice_signals *signals;

  const double *flowing; /* the thickness that this stage of the step moves */
  double step;           /* [s] */
  double trend;          /* the share of the last change in velocity that a guess adds */
  bool is_first, guesses_rest;
} ice_transport;

ICE_POINTWISE ice_element ice_transport_element(const ice_transport *transport, ice_local face) {
  const ice_local *node = transport->triangles + 3 * (int64_t)face;
  const ice_element element = {face, {node[0], node[1], node[2]}};
  return element;
}

/* The triangle of an entry of `corner`, turned so that this corner comes first. */
ICE_POINTWISE ice_element ice_element_from(const ice_transport *transport, ice_local k) {
  return ice_element_from_corner(transport->triangles, transport->corner[k]);
}

ICE_POINTWISE ice_shape ice_transport_shape(const ice_transport *transport, ice_element element) {
  return ice_triangle_shape(ice_element_vectors(transport->position, element));
}

/* What the side from the first corner of entry `k` to corner `other` is. */
ICE_POINTWISE int ice_side_to(const ice_transport *transport, ice_local k, int other) {
  return transport->sides[k] >> (other - 1) * ICE_SIDE_BITS;
}

ICE_POINTWISE double ice_transport_at(const ice_transport *transport, ice_field_id id,
                                      ice_local vertex) {
  return ice_field_at(&transport->glacier.fields[id], vertex);
}

ICE_POINTWISE double *ice_transport_values(const ice_transport *transport, ice_field_id id) {
  return transport->glacier.fields[id].values;
}

ICE_POINTWISE void ice_enter(const ice_transport *transport, ice_budget_term book, ice_local vertex,
                             double volume) {
  if (volume != 0) transport->books[(int64_t)book * transport->n_owned + vertex] += volume;
}

/* The rates at which a cell gains ice, in the order of the books [m s^-1]. */
enum { ICE_SOURCES = ICE_BUDGET_GROUNDED_MELT + 1 };
typedef struct {
  double rate[ICE_SOURCES], gain, loss;
} ice_sources;

/* Snow makes no ice on the open sea. Nor does it beside ice, which would then spread by a cell a
 * step without moving. */
ICE_POINTWISE ice_sources ice_sources_at(const ice_transport *transport, ice_local v) {
  const ice_cell *cell = &transport->cells[v];
  const bool is_sea = ice_transport_at(transport, ICE_FIELD_THICKNESS, v) < ICE_THINNEST_FLOWING &&
                      ice_transport_at(transport, ICE_FIELD_OCEAN_LEVELSET, v) < 0;
  ice_sources sources = {
      {ice_transport_at(transport, ICE_FIELD_SURFACE_MASS_BALANCE, v),
       -cell->melting * ice_transport_at(transport, ICE_FIELD_BASAL_MELT, v),
       (cell->melting - 1) * ice_transport_at(transport, ICE_FIELD_GROUNDED_MELT, v)},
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
