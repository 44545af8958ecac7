/* Results as ISSM would have saved them.
 *
 * A file is written strictly from its start to its end. So whatever a kill leaves is true as far as
 * it goes, and ISSM's loader stops at a record that is cut short. */
#include "io/issm/outbin_write.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

typedef enum { VX, VY, SPEED, PRESSURE, N_OF_SOLVE } result;
static const char *const result_names[N_OF_SOLVE] = {"Vx", "Vy", "Vel", "Pressure"};

/* What a step of a run in time adds to those. */
static const struct {
  ice_field_id id;
  const char *name;
} step_fields[] = {{ICE_FIELD_THICKNESS, "Thickness"},
                   {ICE_FIELD_SURFACE, "Surface"},
                   {ICE_FIELD_BASE, "Base"},
                   {ICE_FIELD_OCEAN_LEVELSET, "MaskOceanLevelset"},
                   {ICE_FIELD_SURFACE_MASS_BALANCE, "SmbMassBalance"}};

static const struct {
  const char *ours, *issm; /* both in SI units */
} step_totals[] = {{"ice_volume", "IceVolume"},
                   {"volume_above_flotation", "IceVolumeAboveFloatation"},
                   {"grounded_area", "GroundedArea"},
                   {"floating_area", "FloatingArea"}};

enum { BLOCK = 1 << 16 };

/* Every rank walks through the whole file, and writes its own parts. */
typedef struct {
  const ice_output *output;
  const ice_atomic_file *atomic; /* NULL on a dry run, which only measures */
  int64_t offset;
  int32_t step;
} cursor;

ice_status ice_outbin_check(const ice_output *output, const char *path, ice_error *err) {
  if (!output->solution || output->restart)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: an .outbin holds the results of a solve, and cannot hold %s; end the "
                    "name in .nc",
                    path, output->restart ? "a checkpoint" : "a mesh");
  if (output->mesh->nodes.total > INT32_MAX)
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: an .outbin cannot hold %s vertices; end the name in .nc", path,
                    ice_count(output->mesh->nodes.total).text);
  return ICE_OK;
}

static void write_at(const ice_atomic_file *atomic, int64_t offset, const void *data, int64_t size,
                     ice_error *err) {
  if (err->status) return;
  const int descriptor = open(atomic->temporary, O_WRONLY | O_CLOEXEC);
  for (int64_t done = 0; descriptor >= 0 && done < size && !err->status;) {
    const ssize_t written =
        pwrite(descriptor, (const char *)data + done, (size_t)(size - done), offset + done);
    if (written > 0)
      done += written;
    else if (errno != EINTR)
      ice_atomic_file_fail(atomic, strerror(errno), err);
  }
  if (descriptor < 0 || close(descriptor) != 0) ice_atomic_file_fail(atomic, strerror(errno), err);
}

static void append(cursor *to, const void *data, int64_t size, ice_error *err) {
  if (to->atomic && to->atomic->comm->rank == 0) write_at(to->atomic, to->offset, data, size, err);
  to->offset += size;
}

static void append_heading(cursor *to, const char *name, int32_t step, int32_t type, int32_t rows,
                           ice_error *err) {
  const int32_t length = (int32_t)strlen(name) + 1;
  const double time = step > 0 ? to->output->mesh->time : step;
  const int32_t numbers[] = {step, type, rows, 1};
  append(to, &length, sizeof length, err);
  append(to, name, length, err);
  append(to, &time, sizeof time, err);
  append(to, numbers, type == ICE_OUTBIN_MATRIX ? 16 : 12, err);
}

static void append_number(cursor *to, const char *name, int32_t step, double value,
                          ice_error *err) {
  append_heading(to, name, step, ICE_OUTBIN_REALS, 1, err);
  append(to, &value, sizeof value, err);
}

static void append_text(cursor *to, const char *name, const char *text, ice_error *err) {
  const int32_t size = (int32_t)strlen(text) + 1;
  append_heading(to, name, ICE_OUTBIN_TIMELESS, ICE_OUTBIN_TEXT, size, err);
  append(to, text, size, err);
}

static double field_at(const ice_output *output, ice_field_id id, int64_t node) {
  const ice_field *field = &output->mesh->fields[id];
  return field->location == ICE_AT_FACES ? NAN : ice_field_at(field, node);
}

/* From N_OF_SOLVE on, `which` counts through step_fields. */
static double result_at(const ice_output *output, int which, int64_t node) {
  const double vx = output->solution->vx[node], vy = output->solution->vy[node];
  switch (which) {
  case VX: return vx;
  case VY: return vy;
  case SPEED: return sqrt(vx * vx + vy * vy);
  case PRESSURE: return output->ice_weight * field_at(output, ICE_FIELD_THICKNESS, node);
  default: return field_at(output, step_fields[which - N_OF_SOLVE].id, node);
  }
}

static void write_slab(const cursor *to, int which, ice_error *err) {
  const ice_slab nodes = to->output->mesh->nodes;
  double *block = ice_alloc(ice_min(BLOCK, nodes.count), sizeof *block);
  for (int64_t done = 0; done < nodes.count; done += BLOCK) {
    const int64_t count = ice_min(BLOCK, nodes.count - done);
    for (int64_t i = 0; i < count; i++) block[i] = result_at(to->output, which, done + i);
    write_at(to->atomic, to->offset + 8 * (nodes.first + done), block, 8 * count, err);
  }
  free(block);
}

/* In turn, which also keeps network file systems from mixing up two nodes' writes to one page. */
static void append_result(cursor *to, const char *name, int which, ice_error *err) {
  const ice_mesh *mesh = to->output->mesh;
  append_heading(to, name, to->step, ICE_OUTBIN_MATRIX, (int32_t)mesh->nodes.total, err);
  for (int turn = 0; to->atomic && turn < mesh->comm->size; turn++) {
    if (turn == mesh->comm->rank) write_slab(to, which, err);
    if (ice_agree(mesh->comm, err)) break;
  }
  to->offset += 8 * mesh->nodes.total;
}

static void append_solve(cursor *to, ice_error *err) {
  append_number(to, "StressbalanceConvergenceNumSteps", ICE_OUTBIN_TIMELESS,
                (double)to->output->solution->record.iterations, err);
  for (int which = 0; which < N_OF_SOLVE; which++)
    append_result(to, result_names[which], which, err);
}

/* This and the like return the offset that they reach. */
static int64_t append_steady(cursor to, ice_error *err) {
  append_solve(&to, err);
  append_text(&to, "SolutionType", "StressbalanceSolution", err);
  return to.offset;
}

ice_status ice_outbin_write(const ice_output *output, const ice_atomic_file *atomic,
                            ice_error *err) {
  if (atomic->comm->rank == 0)
    ice_atomic_file_reserve(atomic, append_steady((cursor){.output = output}, err), err);
  append_steady((cursor){.output = output, .atomic = atomic}, err);
  return ice_agree(atomic->comm, err);
}

static char *fingerprint_of(const ice_steps *steps) {
  return ice_text_format("%016" PRIx64, steps->fingerprint);
}

static int64_t append_opening(cursor to, const ice_steps *steps, ice_error *err) {
  char *fingerprint = fingerprint_of(steps);
  append_text(&to, ICE_OUTBIN_FINGERPRINT, fingerprint, err);
  append_text(&to, "SolutionType", "TransientSolution", err);
  free(fingerprint);
  return to.offset;
}

static int64_t append_step(cursor to, const ice_steps *steps, ice_error *err) {
  append_solve(&to, err);
  for (int i = 0; i < ICE_COUNT(step_fields); i++)
    append_result(&to, step_fields[i].name, N_OF_SOLVE + i, err);
  for (int i = 0; i < ICE_COUNT(step_totals); i++)
    for (int k = 0; k < steps->n_diagnostics; k++)
      if (strcmp(steps->diagnostics[k].name, step_totals[i].ours) == 0)
        append_number(&to, step_totals[i].issm, to.step, steps->diagnostics[k].value, err);
  append_text(&to, "SolutionType", "TransientSolution", err);
  return to.offset;
}

int64_t ice_outbin_size_with(const ice_steps *steps, const ice_output *output, int64_t count) {
  const cursor dry = {.output = output};
  ice_error never = {0};
  return append_opening(dry, steps, &never) + count * append_step(dry, steps, &never);
}

void ice_outbin_write_opening(const ice_steps *steps, const ice_output *output,
                              const ice_atomic_file *atomic, ice_error *err) {
  append_opening((cursor){.output = output, .atomic = atomic}, steps, err);
}

void ice_outbin_write_step(const ice_steps *steps, const ice_output *output,
                           const ice_atomic_file *atomic, int64_t n_before, ice_error *err) {
  const int64_t offset = ice_outbin_size_with(steps, output, n_before);
  append_step((cursor){output, atomic, offset, (int32_t)n_before + 1}, steps, err);
}

bool ice_outbin_has_opening(ice_mapping file, const ice_steps *steps) {
  char *fingerprint = fingerprint_of(steps);
  ice_outbin_record first;
  const bool matches = ice_outbin_next(file, &(int64_t){0}, &first) &&
                       ice_outbin_says(&first, ICE_OUTBIN_FINGERPRINT, fingerprint);
  free(fingerprint);
  return matches;
}
