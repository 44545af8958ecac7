/* The shape of an ensemble's table: keys in the first row, and a member in each of the others. */
#ifndef ICE_ENSEMBLE_TABLE_H
#define ICE_ENSEMBLE_TABLE_H

#include "ensemble/csv.h"

/* Refuses a table that could be misread, and gives its numbers the deck's form. Every row then has
 * a cell for each heading. */
ice_status ice_table_settle(ice_csv *csv, const ice_log *log, ice_error *err);

bool ice_heading_names_members(const char *heading);

/* In a settled table, such a column is to be ignored. */
bool ice_heading_is_missing(const char *heading);

#endif
