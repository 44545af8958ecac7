/* From the numbers that a variable stores to its values: CF's packing, and the fill values that
 * mark gaps. */
#ifndef ICE_IO_CF_PACKING_H
#define ICE_IO_CF_PACKING_H

#include "base/units.h"
#include "io/cf/dataset.h"

#include <math.h>

/* No measurement comes near this, but fills do: netCDF's 9.97e36, CMIP's 1e20, -3.4e38. */
static const double ICE_ABSURD = 1e20;

typedef struct {
  double gaps[32]; /* stored numbers that mean none */
  int n_gaps;
  double least, most; /* of valid stored numbers */
  double absurd;      /* the size from which on they are gaps; NaN for none */
  double wrap;        /* is added to negative ones that are meant as unsigned */
  double scale, offset;
} ice_packing;

/* With the gaps that the variable declares, and no others. */
ice_packing ice_packing_of(const ice_dataset *dataset);

static inline bool ice_is_packed(const ice_packing *packing) {
  return packing->scale != 1 || packing->offset != 0;
}

/* Each adds gaps: one stored number; what netCDF leaves where nothing was written; the usual ones
 * that the variable's type allows. */
void ice_packing_add_gap(ice_packing *packing, const ice_dataset *dataset, double number);
void ice_packing_add_default_fill(ice_packing *packing, const ice_dataset *dataset);
void ice_packing_add_usual_gaps(ice_packing *packing, const ice_dataset *dataset);

/* Numbers such as -999 mark gaps too, but may be data. Adds those beyond what is possible, which is
 * given in the variable's own unit. */
void ice_packing_add_impossible_gaps(ice_packing *packing, const ice_dataset *dataset, double least,
                                     double most);

/* A size that no measurement on a glacier reaches, in deck units; infinite for most quantities. */
double ice_greatest_possible(ice_quantity quantity);

/* NaN in a gap. What is not packed keeps its bits. */
static inline double ice_unpack(const ice_packing *packing, double stored) {
  const double meant = stored < 0 ? stored + packing->wrap : stored;
  for (int i = 0; i < packing->n_gaps; i++)
    if (stored == packing->gaps[i] || meant == packing->gaps[i]) return NAN;
  if (meant < packing->least || meant > packing->most || fabs(meant) >= packing->absurd) return NAN;
  return ice_is_packed(packing) ? meant * packing->scale + packing->offset : meant;
}

#endif
