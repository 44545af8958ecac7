#include "io/compare.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/result_file.h"

#include <math.h>

enum { BLOCK = 1 << 18 };

static const ice_field_info other_variables[] = {
    {.name = "viscosity", .quantity = ICE_VISCOSITY, .needed_at = ICE_AT_FACES},
    {.name = "area", .quantity = ICE_AREA, .needed_at = ICE_AT_FACES},
    {.name = "is_ice", .quantity = ICE_PURE_NUMBER, .needed_at = ICE_AT_FACES},
    {.name = "x", .quantity = ICE_LENGTH, .needed_at = ICE_AT_NODES},
    {.name = "y", .quantity = ICE_LENGTH, .needed_at = ICE_AT_NODES},
};
enum { N_ROWS = ICE_FIELDS + ICE_COUNT(other_variables) };

/* How one field differs between the files, in SI units. */
typedef struct {
  const ice_field_info *info;
  bool in_a, in_b;
  ice_location location;     /* ICE_ABSENT if one has it at nodes and the other at faces */
  double squares, squares_b; /* sums: of the differences, and of B's values */
  double largest;            /* NaN if a value on either side is no number to compare */
  ice_global where;
} table_row;

typedef struct {
  ice_result_file a, b;
  double year; /* in which speeds are shown [s] */
  table_row rows[N_ROWS];
} comparison;

static void add_block(table_row *row, const double *a, const double *b, ice_global first,
                      ice_global count) {
  const bool nan_means_free = ice_rule_allows_nan(row->info->rule);
  for (ice_global i = 0; i < count; i++) {
    if (nan_means_free && isnan(a[i]) && isnan(b[i])) continue;
    const double difference = fabs(a[i] - b[i]);
    row->squares += difference * difference;
    if (isfinite(b[i])) row->squares_b += b[i] * b[i];
    if (difference <= row->largest || isnan(row->largest)) continue;
    row->largest = difference;
    row->where = first + i;
  }
}

static ice_location common_location(ice_location a, ice_location b, ice_location likely) {
  if (a == ICE_UNIFORM && b == ICE_UNIFORM) return likely == ICE_AT_FACES ? likely : ICE_AT_NODES;
  if (a == ICE_UNIFORM || b == ICE_UNIFORM) return a == ICE_UNIFORM ? b : a;
  return a == b ? a : ICE_ABSENT;
}

static table_row measure(const comparison *files, const ice_field_info *info, ice_error *err) {
  ice_result_field a = ice_result_field_open(&files->a, info, err);
  ice_result_field b = ice_result_field_open(&files->b, info, err);
  table_row row = {
      .info = info, .in_a = a.location != ICE_ABSENT, .in_b = b.location != ICE_ABSENT};
  if (row.in_a && row.in_b) row.location = common_location(a.location, b.location, info->needed_at);
  ice_global total = row.location == ICE_AT_NODES ? files->a.n_nodes : 0;
  if (row.location == ICE_AT_FACES) total = files->a.n_faces;
  double *in_a = ice_alloc(BLOCK, sizeof *in_a), *in_b = ice_alloc(BLOCK, sizeof *in_b);
  for (ice_global first = 0; first < total && !err->status; first += BLOCK) {
    const ice_global count = ice_min(BLOCK, total - first);
    ice_result_read(&a, first, count, in_a, err);
    ice_result_read(&b, first, count, in_b, err);
    add_block(&row, in_a, in_b, first, count);
  }
  free(in_a);
  free(in_b);
  ice_result_field_close(&a);
  ice_result_field_close(&b);
  return row;
}

/* The velocity comes first, then the rest of what a solve makes, then what it was given. */
static void measure_all(comparison *files, ice_error *err) {
  table_row *row = files->rows;
  *row++ = measure(files, &ice_field_table[ICE_VX], err);
  *row++ = measure(files, &ice_field_table[ICE_VY], err);
  files->rows[0].squares_b = files->rows[1].squares_b += files->rows[0].squares_b;
  for (int i = 0; i < ICE_COUNT(other_variables); i++)
    *row++ = measure(files, &other_variables[i], err);
  for (int id = 0; id < ICE_FIELDS; id++)
    if (id != ICE_VX && id != ICE_VY) *row++ = measure(files, &ice_field_table[id], err);
}

static ice_status check_sizes(const ice_result_file *a, const ice_result_file *b, ice_error *err) {
  const bool same_nodes = a->n_nodes == b->n_nodes;
  if (same_nodes && (a->is_outbin || b->is_outbin || a->n_faces == b->n_faces)) return err->status;
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s has %s %s, but %s has %s; compare results on one mesh, at one refinement",
                  a->path, ice_count(same_nodes ? a->n_faces : a->n_nodes).text,
                  same_nodes ? "triangles" : "vertices", b->path,
                  ice_count(same_nodes ? b->n_faces : b->n_nodes).text);
}

static ice_status check_overlap(const comparison *files, ice_error *err) {
  for (int i = 0; i < 2; i++) {
    const table_row *row = &files->rows[i];
    if (row->in_a != row->in_b)
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s has no velocity (%s) to compare with that of %s; run it first",
                      row->in_a ? files->b.path : files->a.path, row->info->name,
                      row->in_a ? files->a.path : files->b.path);
  }
  for (int i = 0; i < N_ROWS; i++)
    if (files->rows[i].in_a && files->rows[i].in_b) return err->status;
  return ice_fail(err, ICE_BAD_INPUT, "%s and %s have no field in common; compare two results",
                  files->a.path, files->b.path);
}

/* A file that states no year takes the other's, or else ISSM's if it is compared with ISSM. */
static void settle_year(comparison *files) {
  const double of_issm = 365 * 86400.0, of_decks = 31556926;
  files->year = files->a.is_outbin || files->b.is_outbin ? of_issm : of_decks;
  if (files->a.stated_year) files->year = files->a.stated_year;
  if (files->b.stated_year) files->year = files->b.stated_year;
  if (!files->a.stated_year) files->a.hdf5.year = files->year;
  if (!files->b.stated_year) files->b.hdf5.year = files->year;
}

static double relative_l2(const table_row *row) {
  if (row->location == ICE_ABSENT) return INFINITY;
  return row->squares == 0 ? 0 : fabs(sqrt(row->squares / row->squares_b));
}

/* The caller frees it. */
static char *describe_largest(const comparison *files, const table_row *row) {
  if (row->location == ICE_ABSENT) return ice_text_copy("at nodes in one file, faces in the other");
  if (row->largest == 0) return ice_text_copy("0");
  const ice_quantity quantity = row->info->quantity;
  const char *unit =
      quantity == ICE_SPEED || quantity == ICE_MASS_BALANCE ? "m/yr" : ice_unit_bare(quantity);
  char *text =
      isnan(row->largest)
          ? ice_text_copy("NaN")
          : ice_text_format("%.3e", row->largest / ice_unit_bare_factor(quantity, files->year));
  if (unit && quantity != ICE_PURE_NUMBER && !isnan(row->largest))
    ice_text_append(&text, " %s", unit);
  ice_text_append(&text, " at %s %" PRId64, row->location == ICE_AT_NODES ? "node" : "face",
                  row->where);
  ice_vec2 at;
  if (ice_result_position(&files->b, row->location, row->where, &at) ||
      ice_result_position(&files->a, row->location, row->where, &at))
    ice_text_append(&text, " (x = %.8g m, y = %.8g m)", at.x, at.y);
  return text;
}

static void introduce(const char *label, const ice_result_file *file, double year) {
  char *text = ice_text_format("%s: %s", label, file->path);
  if (file->is_in_time) ice_text_append(&text, ", year %.10g", file->time / year);
  if (file->is_unfinished) ice_text_append(&text, " (later steps are unfinished)");
  ice_say("%s%s", text, file->unconverged ? " (marked as not converged)" : "");
  free(text);
}

static void report(const comparison *files, double rtol, ice_error *err) {
  char *differing = NULL;
  introduce("A", &files->a, files->year);
  introduce("B", &files->b, files->year);
  ice_say("%-26s  %-11s  %-7s  %s", "field", "relative L2", "", "largest difference");
  for (int i = 0; i < N_ROWS; i++) {
    const table_row *row = &files->rows[i];
    if (!row->in_a || !row->in_b) continue;
    const bool agrees = relative_l2(row) <= rtol;
    char *largest = describe_largest(files, row);
    ice_say("%-26s  %-11.3e  %-7s  %s", row->info->name, relative_l2(row),
            agrees ? "ok" : "DIFFERS", largest);
    free(largest);
    if (!agrees) ice_text_list(&differing, row->info->name);
  }
  if (files->rows[0].in_a) ice_say("vx and vy are each relative to the whole velocity of B.");
  if (differing)
    ice_fail(err, ICE_DIFFERENT, "%s and %s differ by more than %g in %s", files->a.path,
             files->b.path, rtol, differing);
  else
    ice_say("The files agree to within %g.", rtol);
  free(differing);
}

static void compare(const char *a, const char *b, double rtol, ice_error *err) {
  comparison files = {0};
  if (!ice_result_open(&files.a, a, err) && !ice_result_open(&files.b, b, err) &&
      !check_sizes(&files.a, &files.b, err)) {
    settle_year(&files);
    measure_all(&files, err);
    if (!check_overlap(&files, err)) report(&files, rtol, err);
  }
  ice_result_close(&files.a);
  ice_result_close(&files.b);
}

ice_status ice_compare_files(const ice_comm *comm, const char *a, const char *b, double rtol,
                             ice_error *err) {
  if (comm->rank == 0) compare(a, b, rtol, err);
  return ice_agree(comm, err);
}
