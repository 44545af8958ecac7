/* The winding number of the outer edges around a point is how many triangles cover it. */
#include "mesh/overlaps.h"

#include "base/hash.h"
#include "base/memory.h"

#include <math.h>

typedef struct {
  ice_vec2 at;
  int64_t edge, winding;
} probe;

/* 1 if its triangle lies to the left of an edge, and -1 if to the right. */
static int sense(const ice_segment *s) { return s->height > 0 ? 1 : -1; }

/* They do not at a fold, whose place the check of a domain's triangles tells better. */
static bool edges_form_loops(const ice_outer_edge *edges, const ice_segment *segments,
                             int64_t count) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < count; i++)
    sum += (uint64_t)sense(&segments[i]) * (ice_hash(0, edges[i].high) - ice_hash(0, edges[i].low));
  return sum == 0;
}

static int by_y(const void *first, const void *second) {
  const probe *a = first, *b = second;
  return (a->at.y > b->at.y) - (a->at.y < b->at.y);
}

static probe *place_probes(const ice_segment *segments, const double *depths, int64_t count,
                           int64_t *n_probes) {
  static const double shares[] = {0.05, 0.5, 0.95};
  probe *probes = ice_alloc(ICE_COUNT(shares) * count, sizeof *probes);
  *n_probes = 0;
  for (int64_t i = 0; i < count; i++)
    for (int k = 0; k < ICE_COUNT(shares) && depths[i] > 0; k++) {
      const ice_segment *s = &segments[i];
      const ice_vec2 on = ice_segment_point(s, shares[k]);
      const double in = depths[i] / fabs(s->height);
      const ice_vec2 at = {on.x + in * (s->opposite.x - on.x), on.y + in * (s->opposite.y - on.y)};
      probes[(*n_probes)++] = (probe){at, i, 0};
    }
  qsort(probes, (size_t)*n_probes, sizeof *probes, by_y);
  return probes;
}

static int64_t count_below(const probe *probes, int64_t count, double y) {
  int64_t low = 0, high = count;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (probes[middle].at.y < y)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Counts the edge for the probes whose ray to the east it crosses. */
static void wind(const ice_segment *s, probe *probes, int64_t count) {
  const int turn = s->end.y > s->start.y ? sense(s) : -sense(s);
  const double top = fmax(s->start.y, s->end.y);
  for (probe *p = probes + count_below(probes, count, fmin(s->start.y, s->end.y));
       p < probes + count && p->at.y < top; p++)
    if (p->at.x < ice_segment_point(s, (p->at.y - s->start.y) / s->along.y).x) p->winding += turn;
}

int64_t ice_find_overlap(const ice_outer_edge *edges, const ice_segment *segments,
                         const double *depths, int64_t count) {
  if (!edges_form_loops(edges, segments, count)) return -1;
  int64_t n_probes = 0, first = count;
  probe *probes = place_probes(segments, depths, count, &n_probes);
  for (int64_t i = 0; i < count; i++) wind(&segments[i], probes, n_probes);
  for (int64_t i = 0; i < n_probes; i++)
    if (probes[i].winding > 1) first = ice_min(first, probes[i].edge);
  free(probes);
  return first < count ? first : -1;
}
