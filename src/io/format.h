#ifndef ICE_IO_FORMAT_H
#define ICE_IO_FORMAT_H

#include "comm/comm.h"
#include "io/common/file_format.h"

/* Collective. Tells what a file is. What is recognisably none of these is refused. */
ice_status ice_format_detect(const ice_comm *comm, const char *path, ice_format *format,
                             ice_error *err);

#endif
