/* The compiler of expressions. */
#ifndef ICE_DECK_EXPRESSION_H
#define ICE_DECK_EXPRESSION_H

#include "base/error.h"
#include "base/program.h"

/* A name, and the code that is put in its place. */
typedef struct {
  const char *name;
  ice_program program;
} ice_symbol;

/* Programs of one instruction. The caller frees `code`. */
ice_program ice_program_number(double number);
ice_program ice_program_variable(int variable);

bool ice_expression_has_function(const char *name);

/* Of symbols with one name, the first counts. An expression that reads no variable becomes one
 * ICE_OP_NUMBER. The caller frees program->code, and adds the place to the message of a failure. */
ice_status ice_expression_compile(const char *text, const ice_symbol *symbols, int n_symbols,
                                  ice_program *program, ice_error *err);

#endif
