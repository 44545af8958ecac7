#include "seeds.h"

#include "base/text.h"
#include "deck/expression.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The value at x = 3, y = -2. */
static double evaluate(const char *text, ice_error *err) {
  ice_symbols symbols = {0};
  ice_symbols_add(&symbols, "x", ice_program_variable(0));
  ice_symbols_add(&symbols, "y", ice_program_variable(1));
  ice_symbols_add(&symbols, "slope", ice_program_number(0.5));
  const double variables[] = {3, -2};
  ice_program program;
  keep_text_as_seed("expression", text);
  ice_expression_compile(text, &symbols, &program, err);
  const double value = ice_program_run(&program, variables);
  free(program.code);
  ice_symbols_free(&symbols);
  return value;
}

typedef struct {
  const char *text;
  double value;
} example;

static void check_examples(const example *examples, int count) {
  for (int i = 0; i < count; i++) {
    ice_error err = {0};
    const double value = evaluate(examples[i].text, &err);
    if (!(fabs(value - examples[i].value) <= 1e-15 * fabs(examples[i].value)))
      fail_msg("%s gives %.17g %s", examples[i].text, value, err.message);
  }
}

static void operators_bind_as_in_mathematics(void **state) {
  (void)state;
  const example examples[] = {
      {"1 + 2 * x", 7},
      {"10 - x - 2", 5},
      {"12 / x / 2", 2},
      {"-x^2", -9},
      {"(-x)^2", 9},
      {"y^3 + 100 * y^4", 1592},
      {"2^-1", 0.5},
      {"2^x^2", 512},
      {"2^-1 * 4", 2},
      {"2 * -x", -6},
      {"1 - -+x", 4},
      {"1E-1 * 10 + .5", 1.5},
      {"slope * x", 1.5},
      {"x > 2 && y < 0", 1},
      {"x <= 2 || y >= 0", 0},
      {"1 || 0 && 0", 1},
      {"!x + 1", 1},
      {"x == 3 != 0", 1},
      {"x > 0 == y < 0", 1},
      {"x < 0 ? 1 : 2 + 5", 7},
      {"x < 1 ? 1 : x < 4 ? 2 : 3", 2},
      {"x ? y > 0 ? 1 : 2 : 3", 2},
      {"10 * (y < 0 ? x : 1) + (0 ? 1 : 2)", 32},
      {"x > 0 ? 1 : sqrt(y)", 1},
      {"y > 0 ? log(y) : 4", 4},
  };
  check_examples(examples, ICE_COUNT(examples));
}

static void functions_have_their_usual_values(void **state) {
  (void)state;
  const example examples[] = {
      {"sin(x)", sin(3)},
      {"cos(x)", cos(3)},
      {"tan(x)", tan(3)},
      {"asin(1)", M_PI / 2},
      {"acos(-1)", M_PI},
      {"atan(1)", M_PI / 4},
      {"atan2(1, -1)", 0.75 * M_PI},
      {"sinh(x)", sinh(3)},
      {"cosh(x)", cosh(3)},
      {"tanh(x)", tanh(3)},
      {"exp(1)", M_E},
      {"log(2)", M_LN2},
      {"log10(1000)", 3},
      {"sqrt(16)", 4},
      {"cbrt(-8)", -2},
      {"abs(y)", 2},
      {"min(x, 1, y)", -2},
      {"max(y, x)", 3},
      {"pow(y, x)", -8},
      {"hypot(x, 4)", 5},
      {"floor(-1.5)", -2},
      {"ceil(-1.5)", -1},
      {"round(2.5)", 3},
      {"sign(y)", -1},
      {"sign(0)", 0},
      {"mod(7, x)", 1},
      {"mod(-7, x)", 2},
      {"erf(1)", erf(1)},
      {"erfc(1)", erfc(1)},
      {"isnan(max(sqrt(y), 0)) + isnan(min(0, sqrt(y))) + isnan(x)", 2},
  };
  check_examples(examples, ICE_COUNT(examples));
}

static void assert_refused(const char *text, const char *message) {
  ice_error err = {0};
  evaluate(text, &err);
  assert_int_equal(err.status, ICE_BAD_INPUT);
  if (!strstr(err.message, message)) fail_msg("%s", err.message);
}

static void mistakes_are_placed_and_explained(void **state) {
  (void)state;
  assert_refused("1 + slpoe", "at character 5 ('slpoe') of '1 + slpoe', the name is unknown; did "
                              "you mean 'slope'?");
  assert_refused("sqr(x)", "the function is unknown; did you mean 'sqrt'?");
  assert_refused("x +", "at the end of 'x +', a value is missing");
  assert_refused("(x", "add a ')'");
  assert_refused("x)", "character 2");
  assert_refused("x y", "write * for a product");
  assert_refused("x ** 2", "write ^");
  assert_refused("x = 2", "write ==");
  assert_refused("2,5 * x", "decimal comma");
  assert_refused("0 < x < 1", "comparisons are chained");
  assert_refused("x ? 1", "lacks its ':'");
  assert_refused("sin(1, 2)", "give one");
  assert_refused("max(1)", "give two");
  assert_refused("sin x", "no arguments");
  assert_refused("x − 1", "not ASCII");
}

static char *nested(const char *before, const char *after, int times) {
  char *text = NULL;
  for (int i = 0; i < times; i++) ice_text_append(&text, "%s", before);
  ice_text_append(&text, "x");
  for (int i = 0; i < times; i++) ice_text_append(&text, "%s", after);
  return text;
}

static void limits_hold_exactly(void **state) {
  (void)state;
  char *texts[] = {nested("1+(", ")", ICE_PROGRAM_STACK - 1),
                   nested("x<0?0:", "", 300),
                   nested("1+(", ")", ICE_PROGRAM_STACK),
                   nested("(", ")", 10000),
                   nested("-", "", 10000),
                   nested("x+", "", 10000)};
  const example fitting[] = {{texts[0], ICE_PROGRAM_STACK + 2}, {texts[1], 3}};
  check_examples(fitting, ICE_COUNT(fitting));
  for (int i = 2; i < 5; i++) assert_refused(texts[i], "nested too deeply");
  assert_refused(texts[5], "too long");
  for (int i = 0; i < ICE_COUNT(texts); i++) free(texts[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(operators_bind_as_in_mathematics),
      cmocka_unit_test(functions_have_their_usual_values),
      cmocka_unit_test(mistakes_are_placed_and_explained),
      cmocka_unit_test(limits_hold_exactly),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
