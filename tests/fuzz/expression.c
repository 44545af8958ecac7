/* Expressions: compiled, and run at points that take different branches. */
#include "fuzz.h"

#include "deck/expression.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ice_symbols symbols = {0};
  ice_symbols_add(&symbols, "x", ice_program_variable(0));
  ice_symbols_add(&symbols, "y", ice_program_variable(1));
  ice_symbols_add(&symbols, "slope", ice_program_number(0.5));
  const double points[][2] = {{3, -2}, {0, 0}, {NAN, INFINITY}};
  char *text = as_text(data, size);
  ice_program program;
  ice_error err = {0};
  ice_expression_compile(text, &symbols, &program, &err);
  require_success_or_refusal(&err);
  for (int i = 0; i < ICE_COUNT(points); i++) {
    volatile const double value = ice_program_run(&program, points[i]);
    (void)value;
  }
  free(program.code);
  free(text);
  ice_symbols_free(&symbols);
  return 0;
}
