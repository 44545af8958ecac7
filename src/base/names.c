#include "base/names.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <search.h>
#include <string.h>

typedef struct {
  const char *name;
  size_t length;
  int number;
} item;

static int compare(const void *first, const void *second) {
  const item *a = first, *b = second;
  if (a->length != b->length) return a->length < b->length ? -1 : 1;
  return memcmp(a->name, b->name, a->length);
}

void ice_names_set(ice_names *names, const char *name, int number) {
  const size_t length = strlen(name);
  item *added = ice_alloc(1, sizeof *added + length);
  *added = (item){memcpy(added + 1, name, length), length, number};
  item **held = (item **)tsearch(added, &names->tree, compare);
  if (!held) ice_memory_run_out(sizeof *added);
  (*held)->number = number;
  if (*held != added) free(added);
}

int ice_names_find(const ice_names *names, const char *name, size_t length) {
  item **held = (item **)tfind(&(item){name, length, 0}, &names->tree, compare);
  return held ? (*held)->number : -1;
}

void ice_names_free(ice_names *names) {
  tdestroy(names->tree, free);
  names->tree = NULL;
}

bool ice_name_matches(const char *name, const char *patterns) {
  for (char *rest = strdupa(patterns); rest;)
    if (fnmatch(strsep(&rest, "|"), name, FNM_CASEFOLD) == 0) return true;
  return false;
}
