/* The results of a steady solve, as ISSM would have saved them. */
#include "base/memory.h"
#include "io/outbin.h"
#include "io/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

typedef enum { VX, VY, SPEED, PRESSURE, N_RESULTS } result;
static const char *const result_names[N_RESULTS] = {"Vx", "Vy", "Vel", "Pressure"};

enum { TIMELESS = -9999 }; /* the time and step of what belongs to the whole run */
enum { BLOCK = 1 << 16 };

/* Every rank walks through the whole file, and writes its own parts. */
typedef struct {
  const ice_draft *draft;
  int descriptor; /* negative on a dry run, which only measures the file */
  int64_t offset;
} cursor;

static void write_at(const cursor *to, int64_t offset, const void *data, int64_t size,
                     ice_error *err) {
  for (int64_t done = 0; done < size && !err->status;) {
    const ssize_t written =
        pwrite(to->descriptor, (const char *)data + done, (size_t)(size - done), offset + done);
    if (written > 0)
      done += written;
    else if (errno != EINTR)
      ice_draft_fail(to->draft, strerror(errno), err);
  }
}

static void append(cursor *to, const void *data, int64_t size, ice_error *err) {
  if (to->descriptor >= 0 && to->draft->comm->rank == 0) write_at(to, to->offset, data, size, err);
  to->offset += size;
}

static void append_heading(cursor *to, const char *name, int32_t type, int32_t rows,
                           ice_error *err) {
  const int32_t length = (int32_t)strlen(name) + 1, step = type == ICE_OUTBIN_MATRIX ? 0 : TIMELESS;
  const double time = step;
  const int32_t numbers[] = {step, type, rows, 1};
  append(to, &length, sizeof length, err);
  append(to, name, length, err);
  append(to, &time, sizeof time, err);
  append(to, numbers, type == ICE_OUTBIN_MATRIX ? 16 : 12, err);
}

static double result_at(const ice_output *output, result which, int64_t node) {
  const double vx = output->solution->vx[node], vy = output->solution->vy[node];
  const ice_field *thickness = &output->mesh->fields[ICE_THICKNESS];
  switch (which) {
  case VX: return vx;
  case VY: return vy;
  case SPEED: return sqrt(vx * vx + vy * vy);
  default:
    if (thickness->location == ICE_AT_FACES) return NAN;
    return output->ice_weight * ice_field_at(thickness, node);
  }
}

static void append_result(cursor *to, const ice_output *output, result which, ice_error *err) {
  const ice_slab nodes = output->mesh->nodes;
  append_heading(to, result_names[which], ICE_OUTBIN_MATRIX, (int32_t)nodes.total, err);
  double *block = ice_alloc(BLOCK, sizeof *block);
  for (int64_t done = 0; to->descriptor >= 0 && done < nodes.count; done += BLOCK) {
    const int64_t count = ice_min(BLOCK, nodes.count - done);
    for (int64_t i = 0; i < count; i++) block[i] = result_at(output, which, done + i);
    write_at(to, to->offset + 8 * (nodes.first + done), block, 8 * count, err);
  }
  free(block);
  to->offset += 8 * nodes.total;
}

/* Returns the size of the file. */
static int64_t walk(const ice_output *output, const ice_draft *draft, int descriptor,
                    ice_error *err) {
  static const char solution_type[] = "StressbalanceSolution";
  const double iterations = (double)output->solution->record.iterations;
  cursor to = {draft, descriptor, 0};
  append_heading(&to, "StressbalanceConvergenceNumSteps", ICE_OUTBIN_REALS, 1, err);
  append(&to, &iterations, sizeof iterations, err);
  for (result which = 0; which < N_RESULTS; which++) append_result(&to, output, which, err);
  append_heading(&to, "SolutionType", ICE_OUTBIN_TEXT, sizeof solution_type, err);
  append(&to, solution_type, sizeof solution_type, err);
  return to.offset;
}

ice_status ice_outbin_write(const ice_output *output, const ice_draft *draft, ice_error *err) {
  const ice_comm *comm = draft->comm;
  if (comm->rank == 0) ice_draft_reserve(draft, walk(output, draft, -1, err), err);
  /* In turn, since network file systems may mix up writes from two nodes to one page. */
  for (int turn = 0; turn < comm->size && !ice_agree(comm, err); turn++) {
    if (turn != comm->rank) continue;
    const int descriptor = open(draft->temporary, O_WRONLY | O_CLOEXEC);
    if (descriptor >= 0) walk(output, draft, descriptor, err);
    if (descriptor < 0 || close(descriptor) != 0) ice_draft_fail(draft, strerror(errno), err);
  }
  return ice_agree(comm, err);
}
