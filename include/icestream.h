/* icestream as a library: set a field, advance, get a field. docs/library.md is its manual.
 *
 * Every call that takes a context or a model is collective over the context's ranks, unless it is
 * marked as local. A call that can fail returns an icestream_status, the same on every rank, and
 * icestream_error() then gives the cause and the fix. No call prints, exits or handles a signal.
 *
 * One thread at a time may use a context and its models. Other contexts are independent of it. */
#ifndef ICESTREAM_H
#define ICESTREAM_H

#include <stdint.h>

#define ICESTREAM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* These are the command's exit statuses too. */
typedef enum {
  ICESTREAM_OK = 0,
  ICESTREAM_BAD_INPUT = 2,
  ICESTREAM_NOT_CONVERGED = 3,
  ICESTREAM_SYSTEM_FAULT = 4, /* memory, disk, GPU or MPI */
  ICESTREAM_INTERRUPTED = 75  /* the model is sound, and the call may be made again */
} icestream_status;

ICESTREAM_API const char *icestream_version(void);

/* ---- A context: the ranks, the processor, and where messages go. */

typedef struct icestream_context icestream_context;

/* For one rank, without MPI; icestream_mpi.h has the call for several. `backend` is "cpu",
 * "reference", "cuda", or "cuda:N" for GPU number N. NULL or "auto" leaves it to each deck's
 * run.backend. Destroy the context even if this fails. */
ICESTREAM_API int icestream_context_create(const char *backend, icestream_context **context);

/* After all its models. Accepts NULL. */
ICESTREAM_API void icestream_context_destroy(icestream_context *context);

/* Local. The message of the last call that failed, until the next one fails; or "". */
ICESTREAM_API const char *icestream_error(const icestream_context *context);

typedef enum {
  ICESTREAM_LOG_WARNING,
  ICESTREAM_LOG_INFO,
  ICESTREAM_LOG_PROGRESS /* frequent, and each outdates the last; an empty one ends the task */
} icestream_log_level;

/* Local. The first rank's `write` gets each message, without a final newline. NULL drops them. */
ICESTREAM_API void icestream_set_log(icestream_context *context,
                                     void (*write)(void *data, int level, const char *text),
                                     void *data);

/* Local. Solving and advancing call `is_due` often. Once it returns non-zero on any rank, they
 * return ICESTREAM_INTERRUPTED. */
ICESTREAM_API void icestream_set_interrupt(icestream_context *context, int (*is_due)(void *data),
                                           void *data);

/* ---- A model: a mesh, its fields, and the present time. */

typedef struct icestream_model icestream_model;

/* `path` is a deck or a mesh file, or NULL if options will say everything. Nothing is read before
 * icestream_setup(). */
ICESTREAM_API int icestream_model_create(icestream_context *context, const char *path,
                                         icestream_model **model);
ICESTREAM_API void icestream_model_destroy(icestream_model *model); /* accepts NULL */

/* Before set-up. As the command's --set KEY=VALUE, so the value is YAML, in deck units. */
ICESTREAM_API int icestream_set_option(icestream_model *model, const char *key, const char *value);

/* Before set-up, in place of a mesh file. `xy` has two coordinates for each node [m], and
 * `triangles` three node numbers for each face, counted from 0 over all ranks. Each rank gives a
 * run of the nodes and one of the faces, of any length, in the order of the ranks. */
ICESTREAM_API int icestream_set_mesh(icestream_model *model, int64_t nodes, const double *xy,
                                     int64_t faces, const int64_t *triangles);

/* Reads and checks all input, and puts it on the processor. Every call below needs that done. */
ICESTREAM_API int icestream_setup(icestream_model *model);

typedef enum { ICESTREAM_NODES, ICESTREAM_FACES, ICESTREAM_SCALAR } icestream_location;
typedef enum { ICESTREAM_HOST, ICESTREAM_DEVICE } icestream_memory;
typedef enum { ICESTREAM_SI, ICESTREAM_DECK_UNITS /* m/yr for m/s */ } icestream_units;

/* Local. This rank's slab: the run of the mesh's nodes or faces that its arrays hold. */
ICESTREAM_API int icestream_slab(icestream_model *model, icestream_location at, int64_t *first,
                                 int64_t *count);

/* Local. Copies out this rank's slabs of the mesh, after any refinement. Either may be NULL. */
ICESTREAM_API int icestream_get_mesh(icestream_model *model, double *xy, int64_t *triangles);

/* A value for each node or face of this rank's slab. Device memory is that of the model's GPU. The
 * caller's work on it must be finished before a call, and the model's is when the call returns. */
typedef struct {
  double *values;
  int64_t count;
  icestream_location at;
  icestream_memory in;
  icestream_units units;
} icestream_array;

/* Replaces a field from now on, whatever the deck said of it. All that depends on it is worked out
 * again when it is next needed. After ICESTREAM_BAD_INPUT the field is as it was.
 *
 * Between icestream_set_mesh() and set-up, it gives that mesh a field as a mesh file would, from
 * host memory, and in runs of any length. */
ICESTREAM_API int icestream_set_field(icestream_model *model, const char *name,
                                      icestream_array values);

/* Copies out a field or a diagnostic. One that depends on the velocity solves for that if need be.
 */
ICESTREAM_API int icestream_get_field(icestream_model *model, const char *name,
                                      icestream_array values);

/* The same for a single number, such as "time" [s], "year" [s], a total or a count: in SI units,
 * or in those that are asked for. */
ICESTREAM_API int icestream_get_scalar(icestream_model *model, const char *name, double *value);
ICESTREAM_API int icestream_get_scalar_in(icestream_model *model, const char *name,
                                          icestream_units units, double *value);

/* Texts last as long as the library is loaded. */
typedef struct {
  const char *name, *long_name;
  const char *deck_unit; /* as decks and results have it; "" if it depends on the laws */
  double deck_unit_in_si;
  icestream_location at;
  int is_settable, has_values;
} icestream_variable;

/* Local. What a field, a diagnostic or a scalar is. */
ICESTREAM_API int icestream_describe(icestream_model *model, const char *name,
                                     icestream_variable *variable);

/* Their names, by an index from 0; NULL past the last. */
ICESTREAM_API const char *icestream_variable_name(int index);

/* Local. The GPU that the model computes on, or -1. */
ICESTREAM_API int icestream_device(const icestream_model *model);

/* Solves for the velocity of the present state, unless that is known. The first time, it carries
 * out the deck's inversion, if that has one. */
ICESTREAM_API int icestream_solve(icestream_model *model);

/* For a cost J of the present velocity, which it solves for if need be. The arrays hold the
 * derivatives of J by vx and by vy at each node, with those in the arrays' units. */
ICESTREAM_API int icestream_solve_adjoint(icestream_model *model, icestream_array by_vx,
                                          icestream_array by_vy);

/* Then, until a field is set or time runs: the derivative of J, through the velocity, by each value
 * of the hardness or of a field of the friction law. The array is as icestream_get_field() needs.
 */
ICESTREAM_API int icestream_get_gradient(icestream_model *model, const char *name,
                                         icestream_array values);

/* Takes time steps up to the model time `until` [s]. */
ICESTREAM_API int icestream_advance(icestream_model *model, double until);

/* Writes the present state as a result, which may serve as another deck's mesh.file. */
ICESTREAM_API int icestream_write(icestream_model *model, const char *path);

/* ---- An ensemble: a run for each row of a table. docs/ensembles.md is its manual. */

/* In place of set-up, for a deck with an ensemble.table. Runs its members and writes their files,
 * as `icestream run` does; `output` is that command's -o, or NULL. It returns the command's exit
 * status, so ICESTREAM_INTERRUPTED also stands for the wall limit. Callbacks stay on this thread.
 */
ICESTREAM_API int icestream_run_ensemble(icestream_model *model, const char *output);

/* Local. How many members the last such call had; 0 if it failed as a whole. */
ICESTREAM_API int icestream_member_count(const icestream_model *model);

typedef struct {
  const char *key, *value;
} icestream_setting;

/* What it points to lasts until the next call on the model. */
typedef struct {
  const char *name;
  const char *status;  /* "done", "not_converged", "bad_input", "failed", "stopped" or "waiting" */
  const char *message; /* why it is not done, or NULL */
  const char *result;  /* NULL unless it is done */
  const char *log;     /* NULL while it waits */
  const icestream_setting *settings; /* its cells that are not empty */
  int n_settings;
  int is_skipped; /* it had ended before the call */
} icestream_member;

/* Local. How a member ended, by its place in the table, from 0. */
ICESTREAM_API int icestream_get_member(icestream_model *model, int index, icestream_member *member);

#ifdef __cplusplus
}
#endif

#endif
