/* From a problem that has been opened to one that a model can be planned for. All collective. */
#ifndef ICE_MODEL_READ_H
#define ICE_MODEL_READ_H

#include "setup/problem.h"
#include "setup/processor.h"

/* Loads the mesh and its fields, and says what they are. */
ice_status ice_load_and_announce(ice_problem *problem, ice_error *err);

/* The same, once it has opened the processor and found that the problem would fit. */
ice_status ice_model_read(ice_problem *problem, ice_processor *processor, ice_error *err);

#endif
