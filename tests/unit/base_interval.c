#include "base/hash.h"
#include "base/interval.h"
#include "deck/expression.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { T, X };

static ice_program compile(const char *text) {
  ice_symbols symbols = {0};
  ice_symbols_add(&symbols, "t", ice_program_variable(T));
  ice_symbols_add(&symbols, "x", ice_program_variable(X));
  ice_program program;
  ice_error err = {0};
  if (ice_expression_compile(text, &symbols, &program, &err)) fail_msg("%s: %s", text, err.message);
  ice_symbols_free(&symbols);
  return program;
}

static void check_span(const char *text, const ice_program *program, ice_interval span) {
  enum { SAMPLES = 200 };
  double variables[] = {0, 0.7};
  const ice_interval range =
      ice_program_bound(program, (ice_interval[]){span, {0.7, 0.7}}, false).range;
  for (int i = 0; i <= SAMPLES; i++) {
    variables[T] = fmin(span.low + (span.high - span.low) * i / SAMPLES, span.high);
    const double value = ice_program_run(program, variables), rounding = 1e-12 * (1 + fabs(value));
    if (!(range.low - rounding <= value && value <= range.high + rounding))
      fail_msg("%s is %g at %g, outside [%g, %g]", text, value, variables[T], range.low,
               range.high);
  }
}

static void a_range_holds_every_value_and_closes_in_on_one(void **state) {
  (void)state;
  static const char *const texts[] = {"sin(3 * t)",
                                      "cos(t - x)",
                                      "tan(t)",
                                      "cosh(t) - abs(t - 1)",
                                      "t^2 - t^3",
                                      "(t - x)^-2",
                                      "2^t",
                                      "x / t",
                                      "t * (1 - t)",
                                      "mod(t, x)",
                                      "floor(t) == 1",
                                      "round(2 * t) != -1",
                                      "mod(t, -2)",
                                      "floor(t) + ceil(2 * t) - round(t) * sign(t)",
                                      "atan2(t, -x) + atan2(x, t)",
                                      "hypot(t, t - 1)",
                                      "min(t, 1 - t) + max(t, x)",
                                      "t > 1 && t < 1.1 || !(t >= -2)",
                                      "t < 0 ? (t < -1 ? 5 : t) : t < x ? -7 : exp(-t)",
                                      "1 + (sin(t) > 0 ? t : 2) * (t <= 2 ? 3 : -t)",
                                      "erfc(t) + tanh(t) + cbrt(t) + atan(t)"};
  for (int k = 0; k < ICE_COUNT(texts); k++) {
    ice_program program = compile(texts[k]);
    for (int trial = 0; trial < 300; trial++) {
      const double from = 8 * ice_hash_fraction(ice_hash(k, trial)) - 4;
      check_span(texts[k], &program, (ice_interval){from, from + pow(0.1, trial % 4 - 0.8)});
    }
    const ice_interval narrow =
        ice_program_bound(&program, (ice_interval[]){{0.3, 0.3 + 1e-9}, {0.7, 0.7}}, false).range;
    assert_true(narrow.high - narrow.low < 1e-6);
    free(program.code);
  }
}

static bool jumps(const char *text, double from, double to) {
  ice_program program = compile(text);
  const bool found =
      ice_program_bound(&program, (ice_interval[]){{from, to}, {NAN, NAN}}, true).jumps;
  free(program.code);
  return found;
}

static void jumps_are_those_of_time_alone(void **state) {
  (void)state;
  assert_true(jumps("t < 5 ? x : 0", 4, 6));
  assert_true(jumps("x > 0 ? 1 : mod(t, 1)", 0.9, 1.1));
  assert_true(jumps("x * floor(t)", 0.9, 1.1));
  assert_false(jumps("t < 5 ? x : floor(t)", 1, 4));
  assert_false(jumps("t < x ? 1 : 0", -1e9, 1e9));
  assert_false(jumps("abs(t) + max(t, 0) + mod(t, 10) * sin(x)", 1, 9));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_range_holds_every_value_and_closes_in_on_one),
      cmocka_unit_test(jumps_are_those_of_time_alone)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
