/* Sources that jump at some thickness, as melt does below a given depth. Ice that is driven to such
 * a threshold from both sides stays on it. Steps would chatter about it unless they were tiny, so
 * each cell finds by bisection where on its way that lies. The loops are for each owned vertex. */
#ifndef ICE_TRANSPORT_THRESHOLD_H
#define ICE_TRANSPORT_THRESHOLD_H

#include "transport/cell.h"

enum { ICE_TRIALS = 18 }; /* both ends, and sixteen halvings */

/* Takes in the sources of one trial, and sets the thickness of the next. The first is of the step's
 * prediction, to which the last returns. The thickness before the step is tried again, since the
 * bed or the velocity may have changed its sources too. */
ICE_POINTWISE void ice_narrow_bracket(const ice_transport *transport, ice_local v) {
  const ice_sheet *sheet = &transport->sheet;
  double *thickness = &ice_sheet_values(sheet, ICE_FIELD_THICKNESS)[v];
  const double source = ice_net_source(ice_sources_at(sheet, &transport->cells[v], v));
  const ice_source_sample tried = {*thickness, source};
  ice_source_bracket *bracket = &transport->brackets[v];
  if (transport->trial == 0) {
    bracket->far = tried;
    bracket->predicted = tried.thickness;
    *thickness = transport->passages[v].before;
    return;
  }
  const bool is_near = transport->trial == 1 ||
                       fabs(source - bracket->near.source) < fabs(source - bracket->far.source);
  *(is_near ? &bracket->near : &bracket->far) = tried;
  *thickness = transport->trial < ICE_TRIALS - 1
                   ? (bracket->near.thickness + bracket->far.thickness) / 2
                   : bracket->predicted;
}

/* How a step meets a threshold. */
typedef struct {
  bool is_found; /* to explain most of the change in the sources */
  bool holds;    /* the ice */
  double weight; /* of the later sources, in the mean over the step */
  double effect; /* what the jump adds to the ice that passes it [m] */
} ice_threshold;

/* `first` and `later` are the net sources before the step and on its prediction [m s^-1]. */
ICE_POINTWISE ice_threshold ice_find_threshold(const ice_transport *transport, ice_local v,
                                               double first, double later) {
  ice_threshold threshold = {false, false, 0, 0};
  if (!transport->brackets) return threshold;
  const ice_source_bracket bracket = transport->brackets[v];
  const ice_passage passage = transport->passages[v];
  const double step = transport->step, jump = bracket.far.source - bracket.near.source,
               smooth = later - first - jump;
  const double rise = passage.flowed + step * first, then = passage.flowed + step * later,
               way = (bracket.near.thickness + bracket.far.thickness) / 2 - passage.before;
  if (!(rise * way > 0)) return threshold;
  threshold.is_found = fabs(jump) > fabs(smooth);
  threshold.holds = threshold.is_found && rise * then < 0;
  threshold.weight = threshold.holds ? (rise - way) / (rise - then) : 1 - way / rise;
  threshold.effect = step * fabs(threshold.weight * jump);
  return threshold;
}

#endif
