/* Contexts of several ranks. icestream.h has the rest of the interface. */
#ifndef ICESTREAM_MPI_H
#define ICESTREAM_MPI_H

#include "icestream.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As icestream_context_create(), for the ranks of a communicator, which is duplicated. MPI must be
 * running: icestream neither initialises nor finalises it. Each rank may name a GPU of its own. */
ICESTREAM_API int icestream_context_create_mpi(MPI_Comm ranks, const char *backend,
                                               icestream_context **context);

/* The same for a Fortran handle, which mpi4py's Comm.py2f() gives too. */
ICESTREAM_API int icestream_context_create_fortran(MPI_Fint ranks, const char *backend,
                                                   icestream_context **context);

#ifdef __cplusplus
}
#endif

#endif
