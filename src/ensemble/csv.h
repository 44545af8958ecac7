/* Delimited text, as spreadsheets save it. */
#ifndef ICE_ENSEMBLE_CSV_H
#define ICE_ENSEMBLE_CSV_H

#include "comm/comm.h"

typedef struct {
  int number; /* from 1, as a spreadsheet shows it */
  int count;
  bool is_quoted; /* its first cell */
  char **cells;   /* in UTF-8, without their quotes or the spaces around them */
} ice_csv_row;

typedef struct {
  const char *path;
  char separator;    /* 0 if there is only one column */
  ice_csv_row *rows; /* all but the blank ones */
  int count;
  int empty_row; /* the number of the first below the headings with only separators or quotes; or 0
                  */
} ice_csv;

/* Collective. The path must outlive the table. Free that even if this fails. */
ice_status ice_csv_read(ice_csv *csv, const ice_comm *comm, const char *path, ice_error *err);
void ice_csv_free(ice_csv *csv);

/* "FILE: row R, column C", for a column that counts from 0. The caller frees it. */
char *ice_csv_place(const ice_csv *csv, const ice_csv_row *row, int column);

/* Puts that in front of the message of a failure. */
ice_status ice_csv_blame(const ice_csv *csv, const ice_csv_row *row, int column, ice_error *err);

#endif
