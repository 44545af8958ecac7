/* The memory that a problem will need, worked out before any of it is taken. */
#ifndef ICE_SETUP_MEMORY_ESTIMATE_H
#define ICE_SETUP_MEMORY_ESTIMATE_H

#include "setup/problem.h"
#include "setup/processor.h"

/* Bytes, over all ranks. */
typedef struct {
  double to_load;    /* of host memory, for the mesh and its fields */
  double to_set_up;  /* of host memory, for those, the domain and the equations */
  double to_solve;   /* of the processor's memory, on top of that, for `pt` */
  double for_levels; /* what `multilevel` adds to that */
  double gpu_copies; /* what a GPU adds: its own copies of the positions, plan and equations */
} ice_memory_estimate;

ice_memory_estimate ice_memory_estimate_of(const ice_problem *problem);

/* Collective. Refuses a problem of which a node could not hold its share of `bytes`. */
ice_status ice_memory_check_host(const ice_problem *problem, double bytes, ice_error *err);

/* Collective. Refuses a problem that could not be solved in the memory at hand. */
ice_status ice_memory_check(const ice_problem *problem, const ice_processor *processor,
                            ice_error *err);

/* Collective. Whether `multilevel` would fit too. Ask once the state is on the processor. */
bool ice_memory_allows_levels(const ice_problem *problem, const ice_processor *processor);

#endif
