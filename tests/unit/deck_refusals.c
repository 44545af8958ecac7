#include "seeds.h"

#include "base/text.h"
#include "deck/deck.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The message must start with `start`, and go on to say `advice`. */
static void assert_refused(const char *yaml, const char *assignment, const char *start,
                           const char *advice) {
  ice_deck deck;
  ice_error err = {0};
  keep_text_as_seed("deck", assignment ? assignment : yaml);
  if (!ice_deck_from_text(&deck, "a.yaml", yaml, &err) &&
      !(assignment && ice_deck_set(&deck, assignment, &err)))
    ice_deck_resolve(&deck, NULL, &err);
  ice_deck_free(&deck);
  if (err.status != ICE_BAD_INPUT || strncmp(err.message, start, strlen(start)) != 0 ||
      !strstr(err.message, advice))
    fail_msg("%.200s gave: %s", assignment ? assignment : yaml, err.message);
}

typedef const char *const mistake[3]; /* the deck, the start of the message, and the advice */

static void check_mistakes(const mistake *mistakes, int count) {
  for (int i = 0; i < count; i++)
    assert_refused(mistakes[i][0], NULL, mistakes[i][1], mistakes[i][2]);
}

static void keys_must_exist_and_appear_once(void **state) {
  (void)state;
  const mistake mistakes[] = {
      {"solver:\n  tolerence: 1", "a.yaml:2: unknown key 'solver.tolerence'", "'solver.tolerance'"},
      {"solver: {tol: 1}", "a.yaml:1: unknown key", "'solver.tolerance'"},
      {"solvr: {method: pt}", "a.yaml:1: unknown key 'solvr'", "mean 'solver'"},
      {"geometry:\n  hardness: 1", "a.yaml:2: unknown key", "'rheology.hardness'"},
      {"mesh: {spacing: 1}", "a.yaml:1: unknown key", "'mesh.rectangle.spacing'"},
      {"gravity: 1", "a.yaml:1: unknown key", "'constants.gravity'"},
      {"boundaries: {a.b: {typ: front}}", "a.yaml:1: unknown key", "'boundaries.a.b.type'"},
      {"geometry.bed: {file: a, var: b}", "a.yaml:1: unknown key", "'geometry.bed.variable'"},
      {"output.fields: [base, thikness]", "a.yaml:1: output.fields:", "mean 'thickness'"},
      {"output.times: [1, [2]]", "a.yaml:1: output.times:", "list of single values"},
      {"output.times: [1, 2 km]", "a.yaml:1: output.times:", "does not measure a time"},
      {"mesh: {refine:2}", "a.yaml:1:", "space after"},
      {"run: {}\n\nrun: {}", "a.yaml:3: run:", "already set on line 1"},
      {"mesh.refine: 1\nmesh: {refine: 1}", "a.yaml:2: mesh.refine:", "already set at a.yaml:1"},
      {"mesh:\n  file: a\n  rectangle: {spacing: 1}", "a.yaml:3:", "cannot go with mesh.file"},
      {"geometry.bed: 1\ngeometry.bed.file: a", "a.yaml:2:", "cannot go with geometry.bed"},
      {"", "a.yaml:1: there is no mesh", "mesh.file"},
      {"\nmesh.rectangle: {x: [0, 1], spacing: 1}", "a.yaml:2: mesh.rectangle.y", "missing"},
      {"boundaries: &a {b: *a}", "a.yaml:1: unknown key", "boundaries.b.b"},
  };
  check_mistakes(mistakes, ICE_COUNT(mistakes));
}

static void yaml_traps_are_named(void **state) {
  (void)state;
  const mistake mistakes[] = {
      {"mesh:\n\trefine: 1", "a.yaml:2:", "tab"},
      {"title:\u00a0A\nrun: {}", "a.yaml:2:", "began on line 1"},
      {"title:\u00a0A\nrun: {}",
       "a.yaml:2:", "character 7 of 'title:\u00a0A' is not ASCII, but U+00A0"},
      {"run: {}\ntitle:\u00a0A\n\nmesh: {}", "a.yaml:4:", "began on line 2"},
      {"run: {}\ntitle:\u00a0A\n\nmesh: {}", "a.yaml:4:", "U+00A0"},
      {"mesh: {refine:\u00a01}", "a.yaml:1:", "U+00A0"},
      {"mesh: {refine: 1}\u00a0", "a.yaml:1:", "U+00A0"},
      {"mesh:\n  refine:\u00a01", "a.yaml:1:", "U+00A0"},
      {"mesh: {}\n\u00a0\u00a0refine: 1", "a.yaml:2:", "U+00A0"},
      {"boundaries:\n \u00a0a:\n \u00a0\u00a0type: front", "a.yaml:3:", "U+00A0"},
      {"define:\n \u00a0a: 1", "a.yaml:2:", "U+00A0"},
      {"geometry.bed: 1\u202f000", "a.yaml:1:", "U+202F"},
      {"friction.law: budd\u200b", "a.yaml:1:", "U+200B"},
      {"```yaml\nrun: {}\n```", "a.yaml:1:", "at character 1 of '```yaml'"},
      {"run: {}\n\x01\x02", "a.yaml:2:", "byte 1 of the line"},
      {"mesh:\n  file: a\n\trefine: 1", "a.yaml:3:", "tab"},
      {"mesh.rectangle: {spacing: 2,5 km}", "a.yaml:1: mesh.rectangle.spacing:", "decimal comma"},
      {"constants:\n  gravity: 9,81", "a.yaml:2: constants.gravity:", "decimal comma"},
      {"mesh.rectangle.x: [0, 2,5 km]", "a.yaml:1:", "decimal comma"},
      {"geometry:\n  bed: x < 0 ? 1 : 2", "a.yaml:2:", "in quotes"},
      {"geometry: {bed: x < 0 ? 1 : 2}", "a.yaml:1:", "in quotes"},
      {"geometry: {bed: max(x, 0)}", "a.yaml:1: geometry.bed:", "in quotes"},
      {"geometry:\n  bed: !x", "a.yaml:2:", "in quotes"},
      {"title: a\n---\ntitle: b", "a.yaml:2:", "second YAML document"},
      {"title: a\n# caf\xe9\nrun:", "a.yaml:2:", "UTF-8"},
      {"mesh: {refine: 1\nrun:", "a.yaml:2:", "began on line 1"},
      {"run: &a {}\nsolver: {<<: *a}", "a.yaml:2:", "merge key"},
      {"just some text", "a.yaml:1:", "'key: value'"},
  };
  check_mistakes(mistakes, ICE_COUNT(mistakes));
}

static void values_must_suit_their_keys(void **state) {
  (void)state;
  const mistake mistakes[] = {
      {"\ngeometry.thickness: -5", "a.yaml:2: geometry.thickness: -5", "at least 0"},
      {"geometry.bed: 0/0", "a.yaml:1:", "NaN"},
      {"geometry.bed: 1e999", "a.yaml:1:", "infinite"},
      {"geometry.bed: auto", "a.yaml:1:", "cannot be derived"},
      {"geometry.bed:", "a.yaml:1:", "no value"},
      {"geometry.bed: [1]", "a.yaml:1:", "single value"},
      {"geometry.bed: 5 m/yr", "a.yaml:1:", "'m/yr' does not measure a length"},
      {"geometry.bed: 2 km+1", "a.yaml:1:", "only a lone number"},
      {"geometry.ice_levelset: 2x", "a.yaml:1:", "needs a *"},
      {"geometry.bed: {variable: b}", "a.yaml:1:", "no file"},
      {"geometry.bed: {file: a, units: cubit}", "a.yaml:1: geometry.bed.units:", "'cubit'"},
      {"mesh.refine: 16", "a.yaml:1:", "at most 15"},
      {"mesh.refine: 1.5", "a.yaml:1:", "whole number"},
      {"mesh.rectangle.x: [1 km, 0]", "a.yaml:1:", "lower end first"},
      {"solver.tile_size: 0", "a.yaml:1:", "or auto"},
      {"solver.tolerance: x", "a.yaml:1:", "one number"},
      {"constants.year: 1 yr", "a.yaml:1:", "use s or d"},
      {"friction.law: Schoff", "a.yaml:1:", "did you mean 'schoof'"},
      {"checkpoint.wall_limit: 60", "a.yaml:1:", "needs a unit"},
      {"checkpoint.wall_limit: 11:30", "a.yaml:1:", "H:MM:SS"},
      {"boundaries.a: front", "a.yaml:1:", "{type: front}"},
      {"boundaries.a.vx: 1", "a.yaml:1:", "no type"},
      {"boundaries.a.type: velocity", "a.yaml:1:", "add vx, vy or both"},
      {"boundaries.a:\n  type: front\n  vy: 1", "a.yaml:3: boundaries.a.vy:", "only the type"},
      {"define:\n  a: b\n  b: 2 * a", "a.yaml:2: define.a:", "a -> b -> a"},
      {"define:\n  a: b\n  b: 1 +", "a.yaml:3: define.b: at the end", "missing"},
      {"define: {x: 1}", "a.yaml:1:", "fixed meaning"},
      {"define: {exp: 1}", "a.yaml:1:", "fixed meaning"},
      {"define: {a-b: 1}", "a.yaml:1:", "letters, digits"},
      {"geometry.base: -thicknes", "a.yaml:1:", "did you mean 'thickness'"},
  };
  check_mistakes(mistakes, ICE_COUNT(mistakes));
}

static void assignments_are_checked_alike(void **state) {
  (void)state;
  assert_refused("", "mesh.refine", "--set:", "KEY=VALUE");
  assert_refused("", "output.file=", "--set: output.file:", "no value");
  assert_refused("", "mesh.refin=1", "--set: unknown key", "'mesh.refine'");
  assert_refused("", "solver=pt", "--set: solver:", "'key: value'");
  assert_refused("", "mesh.rectangle.x=[0, 1", "--set:", "not valid YAML");
  assert_refused("boundaries.a.type: front", "boundaries.a.vx=1", "--set:", "only the type");
}

static void nothing_grows_without_bound(void **state) {
  (void)state;
  char *doubling = ice_text_copy("define:\n  a0: x\n"), *chain = ice_text_copy("define:\n");
  char *brackets = ice_text_copy("title: ");
  for (int i = 0; i < 1000; i++) {
    ice_text_append(&doubling, "  a%d: a%d + a%d\n", i + 1, i, i);
    ice_text_append(&chain, "  a%d: a%d\n", i, i + 1);
    ice_text_append(&brackets, "[");
  }
  assert_refused(doubling, NULL, "a.yaml:15: define.a13:", "too long");
  assert_refused(chain, NULL, "a.yaml:", "too many definitions");
  assert_refused(brackets, NULL, "a.yaml:1:", "too deep");
  free(doubling);
  free(chain);
  free(brackets);
}

/* `count` copies of `item` between two ends. A %d in the item is its number. */
static char *repeated(const char *before, const char *item, int count, const char *after) {
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  fputs(before, stream);
  for (int i = 0; i < count; i++) fprintf(stream, item, i);
  fputs(after, stream);
  fclose(stream);
  return text;
}

static void each_limit_is_named(void **state) {
  (void)state;
  char *long_value = repeated("define:\n  a: &a ", "1+", 30000, "1\n");
  char *decks[][2] = {{repeated("title: ", "[", 33, ""), "over 32 levels"},
                      {repeated("title: ", "a", 65537, ""), "over 65,536 bytes"},
                      {repeated("define:\n", "  a%d: 1\n", 5000, ""), "over 10,000 keys"},
                      {repeated("geometry.bed: x", "+x", 4096, ""), "grow too long"},
                      {repeated("geometry.bed: ", "(", 400, "x"), "nested too deeply"},
                      {repeated("geometry.bed: ", "x+(", 64, "x"), "nested too deeply"},
                      {repeated(long_value, "  b%d: *a\n", 40, ""), "fewer aliases"}};
  for (int i = 0; i < ICE_COUNT(decks); i++) {
    assert_refused(decks[i][0], NULL, "a.yaml:", decks[i][1]);
    free(decks[i][0]);
  }
  free(long_value);
}

/* Settings in a mesh file may repeat keys, so each level of aliases multiplies the work. */
static void aliases_in_stored_settings_are_bounded(void **state) {
  (void)state;
  char *inner = repeated("a: &a {", "x: 1, ", 1500, "}\nb: &b {");
  char *middle = repeated(inner, "rectangle: *a, ", 1500, "}\n");
  char *stored = repeated(middle, "mesh: *b\n", 1500, "");
  ice_deck deck;
  ice_error err = {0};
  ice_deck_from_mesh(&deck, "m.nc");
  assert_int_equal(ice_deck_resolve(&deck, stored, &err), ICE_BAD_INPUT);
  assert_non_null(strstr(err.message, "fewer aliases"));
  ice_deck_free(&deck);
  free(inner);
  free(middle);
  free(stored);
}

static void a_missing_file_is_named(void **state) {
  (void)state;
  ice_deck deck;
  ice_error err = {0};
  assert_int_equal(ice_deck_from_file(&deck, "no such deck.yaml", &err), ICE_BAD_INPUT);
  assert_non_null(strstr(err.message, "no such deck.yaml: cannot be read"));
  ice_deck_free(&deck);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(keys_must_exist_and_appear_once),
      cmocka_unit_test(yaml_traps_are_named),
      cmocka_unit_test(values_must_suit_their_keys),
      cmocka_unit_test(assignments_are_checked_alike),
      cmocka_unit_test(nothing_grows_without_bound),
      cmocka_unit_test(each_limit_is_named),
      cmocka_unit_test(aliases_in_stored_settings_are_bounded),
      cmocka_unit_test(a_missing_file_is_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
