/* Every loop that is written once and compiled for each back end. X(NAME, JOB) stands for a call of
 * ice_NAME(const JOB *job, ice_local i) for each i below some count, in any order and at once. */
#ifndef ICE_BACKEND_LOOPS_H
#define ICE_BACKEND_LOOPS_H

#include "algebra/aggregate.h"
#include "algebra/jacobian.h"
#include "algebra/transfer.h"
#include "algebra/vectors.h"
#include "fields/expression.h"
#include "fields/extent.h"
#include "fields/geometry.h"
#include "fields/ocean.h"
#include "fields/totals.h"
#include "front/criteria.h"
#include "front/motion.h"
#include "front/rates.h"
#include "front/settle.h"
#include "front/start.h"
#include "transport/guess.h"
#include "transport/step.h"
#include "transport/timestep.h"

#define ICE_LOOPS(X)                                                                               \
  X(pack_word, ice_halo_packing)                                                                   \
  X(unite_row, ice_union)                                                                          \
  X(place_to_key, ice_renumbering)                                                                 \
  X(key_to_place, ice_renumbering)                                                                 \
  X(transpose_row, ice_transposition)                                                              \
  X(transpose_off_process, ice_transposition)                                                      \
  X(sort_transposed, ice_transposition)                                                            \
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
  X(pass_from_zero, ice_pass)                                                                      \
  X(power_begin, ice_power_iteration)                                                              \
  X(apply_dense, ice_dense_solve)                                                                  \
  X(cg_begin, ice_cg)                                                                              \
  X(cg_update_direction, ice_cg)                                                                   \
  X(move_along_line, ice_line)                                                                     \
  X(blend_records, ice_blend)                                                                      \
  X(evaluate_at, ice_evaluation)                                                                   \
  X(import_value, ice_reordering)                                                                  \
  X(export_value, ice_reordering)                                                                  \
  X(find_extent, ice_sheet)                                                                        \
  X(find_sides, ice_sheet_job)                                                                     \
  X(apply_flotation, ice_sheet)                                                                    \
  X(find_stand_in, ice_sheet)                                                                      \
  X(extend_cliff, ice_sheet)                                                                       \
  X(note_water, ice_sheet_job)                                                                     \
  X(drain, ice_sheet)                                                                              \
  X(find_mask, ice_sheet)                                                                          \
  X(gather_load, ice_sheet)                                                                        \
  X(find_constraint, ice_sheet)                                                                    \
  X(constrain_velocity, ice_sheet_job)                                                             \
  X(copy_prescribed, ice_sheet_job)                                                                \
  X(clear_signals, ice_sheet)                                                                      \
  X(classify_face, ice_sheet_job)                                                                  \
  X(find_bed_capacity, ice_sheet_job)                                                              \
  X(guess_velocity, ice_transport)                                                                 \
  X(limit_step_at_face, ice_transport)                                                             \
  X(limit_step_at_vertex, ice_transport)                                                           \
  X(find_slope, ice_transport)                                                                     \
  X(predict_thickness, ice_transport)                                                              \
  X(correct_thickness, ice_transport)                                                              \
  X(choose_side, ice_front)                                                                        \
  X(join_new_ice, ice_front)                                                                       \
  X(place_front, ice_front)                                                                        \
  X(fill_rim, ice_front)                                                                           \
  X(survey_rim, ice_front)                                                                         \
  X(find_ablation, ice_ablation_job)                                                               \
  X(predict_levelset, ice_front)                                                                   \
  X(correct_levelset, ice_front)                                                                   \
  X(redistance, ice_front)                                                                         \
  X(finish_levelset, ice_front)                                                                    \
  X(open_rim_cell, ice_front)                                                                      \
  X(prepare_rim_cell, ice_front)                                                                   \
  X(trim_rim_cell, ice_front)                                                                      \
  X(settle_rim_cell, ice_front)                                                                    \
  X(share_excess, ice_front)                                                                       \
  X(mark_for_calving, ice_front)                                                                   \
  X(cut_levelset, ice_front)                                                                       \
  X(book_cut, ice_front)

/* These return a term. Each tile's worth is summed in a fixed order, and those sums exactly. */
#define ICE_SUMMED_LOOPS(X)                                                                        \
  X(power_norm, ice_power_iteration)                                                               \
  X(cg_dot_r_z, ice_cg)                                                                            \
  X(cg_dot_p_ap, ice_cg)                                                                           \
  X(cg_update_solution, ice_cg)                                                                    \
  X(force_along_line, ice_line)                                                                    \
  X(gain_by_fixing, ice_sheet)                                                                     \
  X(free_load_squared, ice_sheet)                                                                  \
  X(flood, ice_sheet_job)                                                                          \
  X(empty_iceberg_cell, ice_sheet)                                                                 \
  X(measure_cell, ice_measurement)                                                                 \
  X(budget_entry, ice_transport)

#define ICE_LOOP_ID(name, job) ICE_LOOP_##name,
typedef enum { ICE_LOOPS(ICE_LOOP_ID) ICE_SUMMED_LOOPS(ICE_LOOP_ID) } ice_loop;

#endif
