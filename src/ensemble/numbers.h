/* Numbers as spreadsheets, pandas and R write them, in any language. */
#ifndef ICE_ENSEMBLE_NUMBERS_H
#define ICE_ENSEMBLE_NUMBERS_H

#include "ensemble/csv.h"

/* Gives lone numbers a decimal point, under the keys that take numbers. Refuses one whose mark may
 * separate thousands, and what an expression would misread: a date, a number in brackets or a
 * missing value. The first row holds the headings. */
ice_status ice_numbers_settle(ice_csv *csv, ice_error *err);

#endif
