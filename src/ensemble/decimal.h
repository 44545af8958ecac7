/* Numbers as spreadsheets in other languages write them. */
#ifndef ICE_ENSEMBLE_DECIMAL_H
#define ICE_ENSEMBLE_DECIMAL_H

#include "ensemble/csv.h"

/* Gives lone numbers a decimal point, under the keys that take numbers. Refuses one whose mark may
 * separate thousands, and what an expression would misread: a date, or a number in brackets. The
 * first row holds the headings. */
ice_status ice_decimal_marks_settle(ice_csv *csv, ice_error *err);

#endif
