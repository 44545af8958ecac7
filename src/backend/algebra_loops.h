/* The loops of backend/loops.h that serve Newton, CG and multigrid. */
#ifndef ICE_BACKEND_ALGEBRA_LOOPS_H
#define ICE_BACKEND_ALGEBRA_LOOPS_H

#include "algebra/aggregate.h"
#include "algebra/jacobian.h"
#include "algebra/patch.h"
#include "algebra/transfer.h"
#include "algebra/vectors.h"

#define ICE_ALGEBRA_LOOPS(X)                                                                       \
  X(pack_word, ice_halo_packing)                                                                   \
  X(count_union, ice_union)                                                                        \
  X(fill_union, ice_union)                                                                         \
  X(place_to_key, ice_renumbering)                                                                 \
  X(arrange_row, ice_renumbering)                                                                  \
  X(transpose_row, ice_transposition)                                                              \
  X(transpose_off_process, ice_transposition)                                                      \
  X(list_off_process, ice_localisation)                                                            \
  X(localise_entry, ice_localisation)                                                              \
  X(find_strongest, ice_aggregation)                                                               \
  X(mark_strong, ice_aggregation)                                                                  \
  X(spread_priority, ice_aggregation)                                                              \
  X(decide_root, ice_aggregation)                                                                  \
  X(count_root, ice_aggregation)                                                                   \
  X(number_root, ice_aggregation)                                                                  \
  X(join_aggregate, ice_aggregation)                                                               \
  X(find_centre, ice_transfer)                                                                     \
  X(choose_targets, ice_transfer)                                                                  \
  X(smooth_prolongator, ice_transfer)                                                              \
  X(invert_diagonal, ice_transfer)                                                                 \
  X(complete_row, ice_jacobian)                                                                    \
  X(find_patch_entries, ice_patching)                                                              \
  X(count_crossings, ice_patching)                                                                 \
  X(list_crossings, ice_patching)                                                                  \
  X(invert_vertex, ice_patching)                                                                   \
  X(weigh_crossings, ice_patching)                                                                 \
  X(cross_patches, ice_patching)                                                                   \
  X(pass_from_zero, ice_pass)                                                                      \
  X(power_begin, ice_power_iteration)                                                              \
  X(apply_dense, ice_pass)                                                                         \
  X(cg_begin, ice_cg)                                                                              \
  X(cg_choose_step, ice_cg)                                                                        \
  X(cg_fold, ice_cg)                                                                               \
  X(cg_restart, ice_cg)                                                                            \
  X(move_along_line, ice_line)

#define ICE_ALGEBRA_SUMMED_LOOPS(X)                                                                \
  X(power_norm, ice_power_iteration)                                                               \
  X(cg_take_step, ice_cg)

#define ICE_ALGEBRA_TALLIED_LOOPS(X)                                                               \
  X(cg_project, ice_cg, ICE_CG_SUMS) X(force_along_line, ice_line, ICE_LINE_SUMS)

#endif
