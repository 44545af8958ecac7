/* Sparsity patterns: symbolic products and transposes. Most of these run twice: once to count, and
 * once more to fill what has then been allocated. */
#ifndef ICE_ALGEBRA_PATTERN_H
#define ICE_ALGEBRA_PATTERN_H

#include "base/atomic.h"

enum { ICE_NO_INDEX = INT32_MIN };

/* A list of numbers for each row. */
typedef struct {
  const ice_local *start; /* or NULL if all are `length` long */
  int length;
  const ice_local *item;
} ice_lists;

ICE_POINTWISE ice_local ice_list_start(const ice_lists *lists, ice_local row) {
  return lists->start ? lists->start[row] : row * lists->length;
}

/* The pattern of a product: each row gets the global columns of the rows of `right` that `left`
 * lists. */
typedef struct {
  ice_lists left, right;
  const uint8_t *mask; /* if not NULL, the items of `left` that count */
  ice_local *start;    /* receives the counts while `global_column` is NULL */
  ice_local *global_column;
} ice_union;

enum { ICE_COLUMNS_AT_ONCE = 48 };

/* Gathers the lowest columns above `done`, ascending. Returns how many, and whether more are left.
 */
ICE_POINTWISE int ice_gather_columns(const ice_union *job, ice_local row, ice_local done,
                                     ice_local *kept, bool *more) {
  int count = 0;
  const ice_local end = ice_list_start(&job->left, row + 1);
  for (ice_local e = ice_list_start(&job->left, row); e < end; e++) {
    if (job->mask && !job->mask[e]) continue;
    const ice_local other = job->left.item[e], last = ice_list_start(&job->right, other + 1);
    int at = 0; /* a list mostly ascends, so each search goes on from the one before */
    for (ice_local k = ice_list_start(&job->right, other); k < last; k++) {
      const ice_local column = job->right.item[k];
      if (column <= done) continue;
      if (at > 0 && kept[at - 1] >= column) at = 0;
      while (at < count && kept[at] < column) at++;
      if (at < count && kept[at] == column) continue;
      if (count == ICE_COLUMNS_AT_ONCE) {
        *more = true;
        if (at == count) continue;
        count--;
      }
      for (int i = count++; i > at; i--) kept[i] = kept[i - 1];
      kept[at++] = column;
    }
  }
  return count;
}

ICE_POINTWISE void ice_unite_row(const ice_union *job, ice_local row) {
  ice_local kept[ICE_COLUMNS_AT_ONCE], total = 0, done = ICE_NO_INDEX;
  for (bool more = true; more;) {
    more = false;
    const int count = ice_gather_columns(job, row, done, kept, &more);
    for (int i = 0; i < count && job->global_column; i++)
      job->global_column[job->start[row] + total + i] = kept[i];
    total += count;
    if (more) done = kept[count - 1];
  }
  if (!job->global_column) job->start[row] = total;
}

/* Vectors hold the ghosts of lower ranks after the owned entries, but the order over all ranks has
 * them before. An entry's `key` is its place, with those ghosts moved below zero. */
typedef struct {
  ice_local n_owned, n_before;
} ice_ordering;

ICE_POINTWISE ice_local ice_key_of(ice_ordering order, ice_local place) {
  const ice_local end = order.n_owned + order.n_before;
  return place >= order.n_owned && place < end ? place - end : place;
}

ICE_POINTWISE ice_local ice_place_of(ice_ordering order, ice_local key) {
  return key < 0 ? key + order.n_owned + order.n_before : key;
}

typedef struct {
  ice_ordering order;
  ice_local *item;
} ice_renumbering;

ICE_POINTWISE void ice_place_to_key(const ice_renumbering *job, ice_local i) {
  job->item[i] = ice_key_of(job->order, job->item[i]);
}

ICE_POINTWISE void ice_key_to_place(const ice_renumbering *job, ice_local i) {
  job->item[i] = ice_place_of(job->order, job->item[i]);
}

/* An entry whose column belongs to another rank. `source` is the place of its block. */
typedef struct {
  ice_local row, column, source;
} ice_off_process_entry;

/* Lists, for each of the first `n_out` columns, the rows and entries that it has. */
typedef struct {
  ice_lists lists;
  const ice_off_process_entry *off_process; /* more entries, which other ranks have sent */
  ice_local n_out;
  ice_local *cursor;       /* receives the counts while `row` is NULL; then the next free places */
  ice_local *row, *source; /* `source` may stay NULL */
  const ice_local *start;  /* for sorting, as is `order` */
  ice_ordering order;
} ice_transposition;

ICE_POINTWISE void ice_transpose_entry(const ice_transposition *job, ice_off_process_entry entry) {
  if (entry.column >= job->n_out) return;
  const ice_local place = ice_atomic_increment(&job->cursor[entry.column]);
  if (job->row) job->row[place] = entry.row;
  if (job->source) job->source[place] = entry.source;
}

ICE_POINTWISE void ice_transpose_row(const ice_transposition *job, ice_local row) {
  const ice_local end = ice_list_start(&job->lists, row + 1);
  for (ice_local e = ice_list_start(&job->lists, row); e < end; e++) {
    const ice_off_process_entry entry = {row, job->lists.item[e], e};
    ice_transpose_entry(job, entry);
  }
}

ICE_POINTWISE void ice_transpose_off_process(const ice_transposition *job, ice_local i) {
  ice_transpose_entry(job, job->off_process[i]);
}

/* Places were taken in any order, though mostly in the right one. */
ICE_POINTWISE void ice_sort_transposed(const ice_transposition *job, ice_local column) {
  const ice_local first = job->start[column], end = job->start[column + 1];
  for (ice_local e = first + 1; e < end; e++) {
    const ice_local row = job->row[e], source = job->source[e], key = ice_key_of(job->order, row);
    ice_local at = e;
    for (; at > first && ice_key_of(job->order, job->row[at - 1]) > key; at--) {
      job->row[at] = job->row[at - 1];
      job->source[at] = job->source[at - 1];
    }
    if (at < e) job->row[at] = row, job->source[at] = source;
  }
}

/* Converts global column indices to local ones. */
typedef struct {
  ice_lists global;
  ice_local first, n_owned; /* the columns that this rank owns */
  ice_local *n_off_process;
  ice_off_process_entry *off_process; /* in any order; NULL while counting */
  const ice_local *ghosts;            /* their global columns, ascending */
  ice_local n_ghosts;
  ice_local *column;
} ice_localisation;

ICE_POINTWISE void ice_list_off_process(const ice_localisation *job, ice_local row) {
  for (ice_local e = job->global.start[row]; e < job->global.start[row + 1]; e++) {
    const ice_off_process_entry off_process = {row, job->global.item[e], e};
    if (off_process.column >= job->first && off_process.column < job->first + job->n_owned)
      continue;
    const ice_local place = ice_atomic_increment(job->n_off_process);
    if (job->off_process) job->off_process[place] = off_process;
  }
}

ICE_POINTWISE void ice_localise_entry(const ice_localisation *job, ice_local e) {
  const ice_local column = job->global.item[e];
  if (column >= job->first && column < job->first + job->n_owned) {
    job->column[e] = column - job->first;
    return;
  }
  ice_local low = 0, high = job->n_ghosts;
  while (low < high) {
    const ice_local middle = low + (high - low) / 2;
    if (job->ghosts[middle] < column)
      low = middle + 1;
    else
      high = middle;
  }
  job->column[e] = job->n_owned + low;
}

#endif
