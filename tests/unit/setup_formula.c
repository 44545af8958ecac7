#include "deck/expression.h"
#include "setup/formula.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

/* Some blocks lie on one side of each condition, some on both, and the last is short. */
enum { COUNT = 333 };

static void blocks_keep_the_bits_of_single_places(void **state) {
  (void)state;
  static const char *const texts[] = {"7",
                                      "x",
                                      "(x - y) / (x + 3) * -y",
                                      "x^2 + x^3 - x^4 + abs(x)^1.5 + 2^mod(x, 5)",
                                      "max(sin(x), hypot(x, y) / 900, exp(-x^2))",
                                      "x < 100 ? sqrt(x) : log(x - 99)",
                                      "1 + (x < -30 ? 2 : x < 200 ? (y > 0 ? x : 3) : -x) * 5",
                                      "mod(x, 2) ? x : y",
                                      "c * x"};
  ice_symbols symbols = {0};
  ice_symbols_add(&symbols, "x", ice_program_variable(0));
  ice_symbols_add(&symbols, "y", ice_program_variable(5));
  ice_symbols_add(&symbols, "c", ice_program_variable(ICE_FRONT_COSINE));
  double x[COUNT];
  for (int i = 0; i < COUNT; i++) x[i] = 10 * (i - 70);
  ice_formula formula = {.bound = {.inputs = {{.uniform = 6, .unit = 2, .variable = 5},
                                              {.values = x, .unit = 10, .stride = 1}},
                                   .n_inputs = 2,
                                   .unit = 0.3}};
  for (int k = 0; k < ICE_COUNT(texts); k++) {
    ice_error err = {0};
    assert_int_equal(ice_expression_compile(texts[k], &symbols, &formula.bound.program, &err), 0);
    double *values = ice_formula_values(&formula, COUNT);
    for (int i = 0; i < COUNT; i++) {
      const double alone = ice_formula_at(&formula, i);
      if (values[i] != alone && !(isnan(values[i]) && isnan(alone)))
        fail_msg("%s gives %.17g for %.17g at %d", texts[k], values[i], alone, i);
    }
    free(values);
    free(formula.bound.program.code);
  }
  ice_symbols_free(&symbols);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_keep_the_bits_of_single_places)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
