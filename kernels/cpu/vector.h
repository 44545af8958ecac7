/* The loops of the cpu back end that use vector instructions. */
#ifndef ICE_CPU_VECTOR_H
#define ICE_CPU_VECTOR_H

#include "cpu/staged_tile.h"

typedef struct {
  const char *instructions;
  /* Adds the resistance of a tile's elements to the balance of its vertices, but for piecewise
   * drag. */
  void (*add_elements)(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged);
  /* Moves a tile's vertices. */
  void (*relax)(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                const ice_sweep *sweep, double *sums);
  /* Sets the rows of a tile's vertices. */
  void (*assemble)(const ice_tiled *tiled, const ice_tile *tile, ice_staged_tile staged,
                   const ice_jacobian *job);
  void (*pass_rows)(const ice_pass *pass, ice_local first, ice_local end);
  void (*smooth)(const ice_patch_smoothing *job, ice_patch patch);
  void (*multiply_rows)(const ice_product *job, ice_local first, ice_local end);
} ice_vector_loops;

extern const ice_vector_loops ice_vector_baseline, ice_vector_avx2;

#endif
