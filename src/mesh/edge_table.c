#include "mesh/edge_table.h"

#include "base/hash.h"
#include "base/memory.h"

ice_edge_table ice_edge_table_create(int64_t most_edges) {
  int64_t capacity = 16;
  while (capacity < 4 * most_edges) capacity *= 2;
  return (ice_edge_table){ice_alloc(capacity, sizeof(ice_marked_edge)), capacity,
                          ice_alloc(capacity, sizeof(bool[ICE_ENDS_PER_ENTRY]))};
}

void ice_edge_table_free(ice_edge_table *table) {
  free(table->entries);
  free(table->ends);
  *table = (ice_edge_table){0};
}

ice_marked_edge *ice_edge_table_find(const ice_edge_table *table, ice_global a, ice_global b) {
  const ice_global low = ice_min(a, b), high = ice_max(a, b);
  for (uint64_t at = ice_hash(ice_hash(0, low), high);; at++) {
    ice_marked_edge *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->marks || (entry->low == low && entry->high == high)) return entry;
  }
}

void ice_edge_table_mark(ice_edge_table *table, ice_global a, ice_global b, int64_t marks) {
  ice_marked_edge *entry = ice_edge_table_find(table, a, b);
  *entry = (ice_marked_edge){ice_min(a, b), ice_max(a, b), entry->marks | marks};
  *ice_edge_table_end(table, a) = *ice_edge_table_end(table, b) = true;
}
