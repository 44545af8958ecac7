#include "base/attributes.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static ice_attribute *add(ice_attributes *list, const char *name) {
  list->items = ice_resize(list->items, list->count + 1, sizeof *list->items);
  list->items[list->count] = (ice_attribute){.name = ice_text_copy(name)};
  return &list->items[list->count++];
}

void ice_attributes_add_text(ice_attributes *list, const char *name, const char *text) {
  add(list, name)->text = ice_text_copy(text);
}

void ice_attributes_add_numbers(ice_attributes *list, const char *name, const double *numbers,
                                int count) {
  ice_attribute *attribute = add(list, name);
  attribute->numbers = ice_duplicate(numbers, count, sizeof *numbers);
  attribute->n_numbers = count;
}

void ice_attributes_free(ice_attributes *list) {
  for (int i = 0; i < list->count; i++) {
    free(list->items[i].name);
    free(list->items[i].text);
    free(list->items[i].numbers);
  }
  free(list->items);
  *list = (ice_attributes){0};
}

const ice_attribute *ice_attributes_find(const ice_attributes *list, const char *name) {
  for (int i = 0; i < list->count; i++)
    if (strcmp(list->items[i].name, name) == 0) return &list->items[i];
  return NULL;
}

const char *ice_attributes_text(const ice_attributes *list, const char *name) {
  const ice_attribute *attribute = ice_attributes_find(list, name);
  return attribute && attribute->text ? attribute->text : "";
}

double ice_attributes_number(const ice_attributes *list, const char *name, int index,
                             double otherwise) {
  const ice_attribute *attribute = ice_attributes_find(list, name);
  if (attribute && index < attribute->n_numbers) return attribute->numbers[index];
  if (!attribute || !attribute->text || index > 0) return otherwise;
  char *end = NULL;
  const double number = strtod(attribute->text, &end);
  return end == attribute->text || *end ? otherwise : number;
}
