/* A number, an expression or a raster of a deck, ready to be evaluated over a rank's slab. */
#ifndef ICE_SETUP_FORMULA_H
#define ICE_SETUP_FORMULA_H

#include "setup/raster_use.h"
#include "setup/rasters.h"

typedef struct {
  int variable;
  ice_field field;
  double unit;  /* the SI value of the variable's bare unit */
  double *copy; /* of a raster, or of a field that had to be moved between nodes and faces */
} ice_formula_input;

typedef struct {
  const ice_source *source;
  double unit; /* of the result */
  ice_formula_input inputs[ICE_VARIABLES];
  int n_inputs;
} ice_formula;

/* Collective. Refuses an expression that reads a field which the mesh lacks. A raster has to cover
 * only the `places`. Free the formula even if this fails. */
ice_status ice_formula_bind(ice_formula *formula, const ice_source *source, ice_quantity quantity,
                            const ice_places *places, const ice_deck *deck, ice_error *err);
void ice_formula_free(ice_formula *formula);

/* The value, in SI units, at a node or face of the slab. */
double ice_formula_at(const ice_formula *formula, ice_global index);

#endif
