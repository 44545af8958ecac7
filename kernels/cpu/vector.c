/* The loops of cpu/vector.h, which are compiled once for each instruction set. */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
/* The C library has a vector pow(), but declares it only under -ffast-math. */
__attribute__((simd("notinbranch"), const, nothrow)) double pow(double, double);
#endif

#include "cpu/vector.h"
#include "cpu/vector_jacobian.h"
#include "cpu/vector_pass.h"
#include "cpu/vector_patch.h"
#include "cpu/vector_product.h"
#include "cpu/vector_sweep.h"

#ifdef __AVX2__
#define INSTRUCTIONS "AVX2"
#else
#define INSTRUCTIONS "baseline vectors"
#endif

const ice_vector_loops ICE_VECTOR_VARIANT = {INSTRUCTIONS, add_elements, relax,        assemble,
                                             pass_rows,    smooth_patch, multiply_rows};
