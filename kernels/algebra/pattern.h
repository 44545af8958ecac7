/* Sparsity patterns: symbolic products and transposes. Most of these run twice: once to count, and
 * once more to fill what has then been allocated. */
#ifndef ICE_ALGEBRA_PATTERN_H
#define ICE_ALGEBRA_PATTERN_H

#include "algebra/block.h"
#include "algebra/column_set.h"
#include "base/atomic.h"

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
  ice_local *start;    /* at first, receives the counts */
  ice_local *global_column;
  ice_local *short_rows; /* `room` for each row, in which counting leaves the columns that fit */
  int room;
} ice_union;

ICE_POINTWISE void ice_gather_columns(const ice_union *job, ice_local row, ice_column_set *set) {
  const ice_local end = ice_list_start(&job->left, row + 1);
  for (ice_local e = ice_list_start(&job->left, row); e < end; e++) {
    if (job->mask && !job->mask[e]) continue;
    const ice_local other = job->left.item[e], last = ice_list_start(&job->right, other + 1);
    ICE_NO_UNROLL
    for (ice_local k = ice_list_start(&job->right, other); k < last; k++)
      ice_column_set_add(set, job->right.item[k]);
  }
}

/* Writes the first `room` columns of a row, and returns how many it has. */
ICE_POINTWISE ice_local ice_write_columns(const ice_union *job, ice_local row, ice_local *columns,
                                          ice_local room) {
  ice_column_set set;
  ice_local count = 0;
  for (ice_local done = ICE_NO_INDEX;; done = set.column[ICE_COLUMNS_AT_ONCE - 1]) {
    ice_column_set_clear(&set, done);
    ice_gather_columns(job, row, &set);
    const int found = ice_column_set_sort(&set);
    ICE_UNROLL
    for (int i = 0; i < ICE_COLUMNS_AT_ONCE; i++) {
      if (i == found || count + i >= room) break;
      columns[count + i] = set.column[i];
    }
    count += found;
    if (!set.has_more) return count;
  }
}

ICE_POINTWISE void ice_count_union(const ice_union *job, ice_local row) {
  job->start[row] =
      ice_write_columns(job, row, job->short_rows + (int64_t)row * job->room, job->room);
}

/* After a prefix sum over those counts. */
ICE_POINTWISE void ice_fill_union(const ice_union *job, ice_local row) {
  const ice_local count = job->start[row + 1] - job->start[row];
  ice_local *columns = job->global_column + job->start[row];
  if (count > job->room)
    ice_write_columns(job, row, columns, count);
  else
    for (int i = 0; i < count; i++) columns[i] = job->short_rows[(int64_t)row * job->room + i];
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
  ice_lists keys;
} ice_renumbering;

ICE_POINTWISE void ice_place_to_key(const ice_renumbering *job, ice_local i) {
  job->item[i] = ice_key_of(job->order, job->item[i]);
}

/* The places of a row's keys, with its own in front. */
ICE_POINTWISE void ice_arrange_row(const ice_renumbering *job, ice_local row) {
  const ice_local first = job->keys.start[row];
  for (ice_local e = first; e < job->keys.start[row + 1]; e++) {
    const ice_local key = job->keys.item[e];
    job->item[key == row ? first : e + (key < row)] = ice_place_of(job->order, key);
  }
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
  ice_local *cursor;   /* receives the counts while `unsorted` is NULL; then the next free places */
  ice_local *unsorted; /* the keys of the rows, in whatever order they came */
  /* If these are set, a third pass puts each entry in its place among those. */
  ice_local *row, *source;
  const ice_local *start;
  ice_ordering order;
} ice_transposition;

ICE_POINTWISE void ice_transpose_entry(const ice_transposition *job, ice_off_process_entry entry) {
  if (entry.column >= job->n_out) return;
  const ice_local key = ice_key_of(job->order, entry.row);
  if (job->row) {
    const ice_local end = job->start[entry.column + 1];
    ice_local place = job->start[entry.column];
    for (ice_local e = place; e < end; e++) place += job->unsorted[e] < key;
    job->row[place] = entry.row;
    job->source[place] = entry.source;
    return;
  }
  const ice_local place = ice_atomic_increment(&job->cursor[entry.column]);
  if (job->unsorted) job->unsorted[place] = key;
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
