#include "io/cf/packing.h"

#include <strings.h>

/* Numbers that files use for missing data, often without saying so. */
static const double usual_gaps[] = {-9999,  -9999.9, -99999,      -999999,    -32767,
                                    -32768, -2e9,    -2147483647, -2147483648};

/* An attribute may have more digits than the values that it is compared with. */
static double as_stored(const ice_dataset *dataset, double number) {
  return dataset->type == ICE_FLOATS && dataset->bytes == 4 ? (float)number : number;
}

static double count_integers(const ice_dataset *dataset) { return ldexp(1, 8 * dataset->bytes); }

static bool is_unsigned(const ice_packing *packing, const ice_dataset *dataset) {
  return dataset->is_unsigned || packing->wrap > 0;
}

void ice_packing_add_gap(ice_packing *packing, const ice_dataset *dataset, double number) {
  if (!isnan(number) && packing->n_gaps < ICE_COUNT(packing->gaps))
    packing->gaps[packing->n_gaps++] = as_stored(dataset, number);
}

static int add_declared_gaps(ice_packing *packing, const ice_dataset *dataset) {
  static const char *const declarations[] = {"_FillValue", "missing_value", "FillValue",
                                             "nodata",     "NoData",        "nodatavals"};
  const int most_in_one = 8;
  for (int k = 0; k < ICE_COUNT(declarations); k++)
    for (int i = 0; i < most_in_one; i++)
      ice_packing_add_gap(packing, dataset,
                          ice_attributes_number(&dataset->attributes, declarations[k], i, NAN));
  return packing->n_gaps;
}

/* CF has the range of packed integers packed too. The netCDF User Guide also knows a range in
 * floats, for the unpacked values; it is that if the integers can express it. */
static void pack_range(ice_packing *packing, const ice_dataset *dataset) {
  const double count = count_integers(dataset), slack = 0.01 * count;
  const double lowest = is_unsigned(packing, dataset) ? 0 : -count / 2;
  double ends[2] = {packing->least, packing->most};
  bool fits = true, is_storable = true;
  for (int i = 0; i < 2; i++) {
    is_storable &= isinf(ends[i]) ||
                   (ends[i] == floor(ends[i]) && ends[i] >= lowest && ends[i] < lowest + count);
    ends[i] = (ends[i] - packing->offset) / packing->scale;
    fits &= isinf(ends[i]) || (ends[i] >= lowest - slack && ends[i] <= lowest + count + slack);
  }
  if (is_storable && !fits) return;
  packing->least = round(fmin(ends[0], ends[1]));
  packing->most = round(fmax(ends[0], ends[1]));
}

ice_packing ice_packing_of(const ice_dataset *dataset) {
  const ice_attributes *stated = &dataset->attributes;
  const double least = ice_attributes_number(stated, "valid_min", 0, -INFINITY);
  const double most = ice_attributes_number(stated, "valid_max", 0, INFINITY);
  ice_packing packing = {
      .least = as_stored(dataset, ice_attributes_number(stated, "valid_range", 0, least)),
      .most = as_stored(dataset, ice_attributes_number(stated, "valid_range", 1, most)),
      .absurd = NAN,
      .scale = ice_attributes_number(stated, "scale_factor", 0, 1),
      .offset = ice_attributes_number(stated, "add_offset", 0, 0)};
  const bool has_integers = dataset->type == ICE_INTEGERS;
  if (has_integers && strcasecmp(ice_attributes_text(stated, "_Unsigned"), "true") == 0)
    packing.wrap = count_integers(dataset);
  if (has_integers && ice_is_packed(&packing) && dataset->has_range_in_floats)
    pack_range(&packing, dataset);
  else if (packing.most < 0)
    packing.most += packing.wrap;
  add_declared_gaps(&packing, dataset);
  return packing;
}

void ice_packing_add_default_fill(ice_packing *packing, const ice_dataset *dataset) {
  if (dataset->type == ICE_FLOATS) ice_packing_add_gap(packing, dataset, 9.9692099683868690e36);
  if (dataset->type != ICE_INTEGERS || ice_attributes_find(&dataset->attributes, "_FillValue"))
    return;
  const double count = count_integers(dataset); /* 64-bit fills round to the same doubles */
  if (!dataset->is_unsigned) ice_packing_add_gap(packing, dataset, 1 - count / 2);
  /* In an image, 255 is white. */
  const bool may_be_image =
      dataset->bytes == 1 && !ice_is_packed(packing) && ice_is_unitless(dataset);
  if (is_unsigned(packing, dataset) && !may_be_image)
    ice_packing_add_gap(packing, dataset, count - 1);
}

/* Integers may use their whole range, so theirs are guessed only if nothing else is known. */
void ice_packing_add_usual_gaps(ice_packing *packing, const ice_dataset *dataset) {
  const bool has_integers = dataset->type == ICE_INTEGERS;
  if (has_integers && (ice_is_packed(packing) || add_declared_gaps(&(ice_packing){0}, dataset)))
    return;
  for (int i = 0; i < ICE_COUNT(usual_gaps) && packing->wrap == 0; i++)
    ice_packing_add_gap(packing, dataset, usual_gaps[i]);
  if (has_integers && dataset->bytes == 2) ice_packing_add_gap(packing, dataset, INT16_MAX);
}

void ice_packing_add_impossible_gaps(ice_packing *packing, const ice_dataset *dataset, double least,
                                     double most) {
  static const double marks[] = {-999, -999.9, -999.99, 9999, 9999.9, 99999};
  for (int i = 0; i < ICE_COUNT(marks) && !ice_is_packed(packing); i++)
    if (marks[i] < least || marks[i] > most) ice_packing_add_gap(packing, dataset, marks[i]);
}

double ice_greatest_possible(ice_quantity quantity) {
  return quantity == ICE_UNIT_MASS_BALANCE ? 300 : quantity == ICE_UNIT_SPEED ? 1e5 : INFINITY;
}
