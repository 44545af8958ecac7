/* The lowest few of the columns that are added, above some bound, and each once. Most come up
 * several times. A GPU is eight times slower unless the set stays in registers, while a CPU is held
 * up by branches that it cannot predict, so each has its own. */
#ifndef ICE_ALGEBRA_COLUMN_SET_H
#define ICE_ALGEBRA_COLUMN_SET_H

#include "base/types.h"

enum { ICE_NO_INDEX = INT32_MIN };

#ifdef __CUDACC__

enum { ICE_COLUMNS_AT_ONCE = 16, ICE_NO_COLUMN = INT32_MAX };

typedef struct {
  ice_local column[ICE_COLUMNS_AT_ONCE], above;
  bool has_more; /* than it could keep */
} ice_column_set;

ICE_POINTWISE void ice_column_set_clear(ice_column_set *set, ice_local above) {
  for (int i = 0; i < ICE_COLUMNS_AT_ONCE; i++) set->column[i] = ICE_NO_COLUMN;
  set->above = above;
  set->has_more = false;
}

/* No index depends on the data. */
ICE_POINTWISE void ice_column_set_add(ice_column_set *set, ice_local column) {
  bool is_known = column <= set->above;
  for (int i = 0; i < ICE_COLUMNS_AT_ONCE; i++) is_known |= set->column[i] == column;
  if (is_known) return;
  for (int i = 0; i < ICE_COLUMNS_AT_ONCE; i++) {
    const ice_local here = set->column[i];
    set->column[i] = here < column ? here : column;
    column = here < column ? column : here;
  }
  set->has_more |= column != ICE_NO_COLUMN;
}

/* They are in order already. Returns how many there are. */
ICE_POINTWISE int ice_column_set_sort(const ice_column_set *set) {
  int count = 0;
  for (int i = 0; i < ICE_COLUMNS_AT_ONCE; i++) count += set->column[i] != ICE_NO_COLUMN;
  return count;
}

#else

enum { ICE_COLUMNS_AT_ONCE = 32, ICE_SEEN_COLUMNS = 32 };

typedef struct {
  ice_local column[2 * ICE_COLUMNS_AT_ONCE], above;
  bool has_more; /* than it could keep */
  int64_t count;
  ice_local seen[ICE_SEEN_COLUMNS]; /* a hash table, which drops nearly all repeats */
} ice_column_set;

ICE_POINTWISE void ice_column_set_clear(ice_column_set *set, ice_local above) {
  for (int i = 0; i < ICE_SEEN_COLUMNS; i++) set->seen[i] = ICE_NO_INDEX;
  set->above = above;
  set->has_more = false;
  set->count = 0;
}

/* Puts them in ascending order, and returns how many there are. */
ICE_POINTWISE int ice_column_set_sort(ice_column_set *set) {
  ice_local *column = set->column;
  for (int64_t i = 1; i < set->count; i++) {
    ice_local moving = column[i];
    for (int64_t k = 0; k < i; k++) {
      const ice_local here = column[k];
      column[k] = here < moving ? here : moving;
      moving = here < moving ? moving : here;
    }
    column[i] = moving;
  }
  int count = 0;
  for (int64_t i = 0, last = set->above; i < set->count; i++) {
    column[count] = column[i];
    count += column[i] > last;
    last = ice_max(last, column[i]);
  }
  set->has_more |= count > ICE_COLUMNS_AT_ONCE;
  set->count = ice_min(count, ICE_COLUMNS_AT_ONCE);
  return (int)set->count;
}

ICE_POINTWISE void ice_column_set_add(ice_column_set *set, ice_local column) {
  ice_local *seen = &set->seen[column & (ICE_SEEN_COLUMNS - 1)];
  set->column[set->count] = column;
  set->count += *seen != column;
  *seen = column;
  if (set->count == ICE_COUNT(set->column)) ice_column_set_sort(set);
}

#endif

#endif
