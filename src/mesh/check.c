#include "mesh/check.h"

#include <math.h>
#include <stdio.h>

static bool obeys(ice_value_rule rule, double value) {
  switch (rule) {
  case ICE_NOT_NEGATIVE: return isfinite(value) && value >= 0;
  case ICE_POSITIVE: return isfinite(value) && value > 0;
  case ICE_FINITE_OR_NAN: return !isinf(value);
  case ICE_NOT_NEGATIVE_OR_NAN: return !isinf(value) && !(value < 0);
  default: return isfinite(value);
  }
}

/* A difference of two values that should be 0 can come out just below it. */
static void round_up_to_zero(ice_mesh *mesh, ice_field_id id) {
  ice_field *field = &mesh->fields[id];
  const ice_range range = ice_mesh_range(mesh, field);
  if (!(range.least < 0)) return;
  double *values = field->values ? field->values : &field->uniform;
  const ice_global count = field->values ? ice_mesh_slab(mesh, field->location).count : 1;
#pragma omp parallel for
  for (ice_global i = 0; i < count; i++)
    values[i] = ice_field_round_up(values[i], ice_field_table[id].quantity, range.most);
}

ice_status ice_mesh_check_field(ice_mesh *mesh, ice_field_id id, const char *source, double year,
                                ice_error *err) {
  static const char *const wanted[] = {[ICE_FINITE] = "a finite value",
                                       [ICE_NOT_NEGATIVE] = "a finite value of 0 or more",
                                       [ICE_POSITIVE] = "a finite value above 0",
                                       [ICE_FINITE_OR_NAN] = "a finite value, or NaN where free",
                                       [ICE_NOT_NEGATIVE_OR_NAN] =
                                           "a finite value of 0 or more, or NaN where free"};
  const ice_field *field = &mesh->fields[id];
  const ice_field_info *info = &ice_field_table[id];
  if (field->location == ICE_ABSENT) return ICE_OK;
  if (info->rule == ICE_NOT_NEGATIVE || info->rule == ICE_NOT_NEGATIVE_OR_NAN)
    round_up_to_zero(mesh, id);
  const ice_slab slab = ice_mesh_slab(mesh, field->location);
  ice_global first_bad = slab.count;
  int64_t n_bad = 0;
#pragma omp parallel for reduction(min : first_bad) reduction(+ : n_bad)
  for (ice_global i = 0; i < slab.count; i++)
    if (!obeys(info->rule, ice_field_at(field, i))) {
      first_bad = ice_min(first_bad, i);
      n_bad++;
    }
  ice_comm_sum(mesh->comm, &n_bad, 1);

  if (first_bad < slab.count) {
    const bool at_faces = field->location == ICE_AT_FACES;
    const double value =
        ice_field_at(field, first_bad) / ice_deck_unit_factor(info->quantity, year);
    char shown[32] = "NaN", place[64] = "";
    if (!isnan(value)) snprintf(shown, sizeof shown, "%g", value);
    if (!at_faces)
      snprintf(place, sizeof place, "; x = %g, y = %g", mesh->x[first_bad], mesh->y[first_bad]);
    ice_fail(err, ICE_BAD_INPUT,
             "%s: %s is %s at %s %" PRId64 " (counting from 0%s), and wrong in %" PRId64
             " place%s in all; it needs %s everywhere%s",
             source, info->name, shown, at_faces ? "triangle" : "vertex", slab.first + first_bad,
             place, n_bad, n_bad == 1 ? "" : "s", wanted[info->rule],
             isnan(value)
                 ? " (a fill such as -9999 reads as NaN, which an expression with isnan() can mend)"
                 : "");
  }
  return ice_agree(mesh->comm, err);
}
