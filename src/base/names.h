/* Looking names up: among patterns, or in an index for lists too long to search one by one. */
#ifndef ICE_BASE_NAMES_H
#define ICE_BASE_NAMES_H

#include "base/types.h"

/* A zeroed one is empty. */
typedef struct {
  void *tree;
} ice_names;

/* Copies the name. If it is there already, its number is replaced. */
void ice_names_set(ice_names *names, const char *name, int number);

/* The number of the name that is `length` bytes long, or -1. */
int ice_names_find(const ice_names *names, const char *name, size_t length);

void ice_names_free(ice_names *names);

/* Whether a name matches any of the shell patterns that "|" separates, in any case. */
bool ice_name_matches(const char *name, const char *patterns);

#endif
