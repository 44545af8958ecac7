/* Named texts and numbers, as files attach them to their variables. */
#ifndef ICE_BASE_ATTRIBUTES_H
#define ICE_BASE_ATTRIBUTES_H

#include "base/types.h"

typedef struct {
  char *name;
  char *text; /* NULL if it holds numbers */
  double *numbers;
  int n_numbers;
} ice_attribute;

/* Start it as {0}. */
typedef struct {
  ice_attribute *items;
  int count;
} ice_attributes;

/* Both copy what they are given. */
void ice_attributes_add_text(ice_attributes *list, const char *name, const char *text);
void ice_attributes_add_numbers(ice_attributes *list, const char *name, const double *numbers,
                                int count);
void ice_attributes_free(ice_attributes *list);

/* NULL if there is none. */
const ice_attribute *ice_attributes_find(const ice_attributes *list, const char *name);

/* Empty if there is no such text. */
const char *ice_attributes_text(const ice_attributes *list, const char *name);

/* Number `index` of an attribute. A text that spells a number counts as one. */
double ice_attributes_number(const ice_attributes *list, const char *name, int index,
                             double otherwise);

#endif
