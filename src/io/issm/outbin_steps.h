#ifndef ICE_IO_ISSM_OUTBIN_STEPS_H
#define ICE_IO_ISSM_OUTBIN_STEPS_H

#include "io/common/writer.h"

extern const ice_steps_format ice_outbin_steps_format;

#endif
