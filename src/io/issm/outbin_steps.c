/* Keeping the .outbin of a run in time: which steps stay, and where the next one goes. */
#include "io/issm/outbin_steps.h"
#include "base/log.h"
#include "io/issm/outbin_write.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* Fails unless the file is of this problem. Close it even then. */
static ice_status open_own(ice_mapping *file, const ice_steps *steps, ice_error *err) {
  if (ice_mapping_open(file, steps->path, &(ice_error){0}) || !ice_outbin_has_opening(*file, steps))
    ice_steps_fail_as_replaced(steps, err);
  return err->status;
}

/* The steps that are not after the present, and come before the next one. */
static int64_t count_earlier(const ice_steps *steps, const ice_output *output, int64_t first) {
  const double next = first < steps->count ? steps->start + steps->times[first] : INFINITY;
  ice_mapping file;
  ice_outbin_steps earlier = {0};
  if (!open_own(&file, steps, &(ice_error){0}))
    earlier = ice_outbin_finished(file, fmin(output->mesh->time, nextafter(next, -INFINITY)));
  ice_mapping_close(&file);
  return earlier.size == ice_outbin_size_with(steps, output, earlier.count) ? earlier.count : 0;
}

/* For one rank. This also gives up the space that was reserved. */
static ice_status shorten(const ice_atomic_file *atomic, int64_t size, ice_error *err) {
  return truncate(atomic->temporary, size) ? ice_atomic_file_fail(atomic, strerror(errno), err)
                                           : ICE_OK;
}

static ice_status begin(const ice_steps *steps, const ice_output *output, int64_t first,
                        ice_error *err) {
  const ice_comm *comm = output->mesh->comm;
  if (ice_outbin_check(output, steps->path, err)) return err->status;
  if (steps->chosen)
    ice_warn(comm->log, "output.fields is ignored, as an .outbin holds ISSM's usual fields");
  int64_t n_kept =
      first && !steps->starts_anew && comm->rank == 0 ? count_earlier(steps, output, first) : 0;
  ice_comm_broadcast(comm, &n_kept, sizeof n_kept, 0);
  if (first && !n_kept) ice_steps_warn_of_none(steps, output);
  const int64_t full_size = ice_outbin_size_with(steps, output, n_kept + steps->count - first);

  ice_atomic_file atomic = ice_atomic_file_in_place(comm, steps->path);
  if (n_kept) {
    if (comm->rank == 0 && !shorten(&atomic, ice_outbin_size_with(steps, output, n_kept), err))
      ice_atomic_file_reserve_ahead(&atomic, full_size, err);
    return ice_agree(comm, err);
  }
  if (ice_atomic_file_begin(&atomic, comm, steps->path, err)) return err->status;
  if (comm->rank == 0) ice_atomic_file_reserve_ahead(&atomic, full_size, err);
  ice_outbin_write_opening(steps, output, &atomic, err);
  return ice_atomic_file_finish(&atomic, false, err);
}

/* Collective. Ends the file with its last step up to `latest`, and returns how many it then has. */
static int64_t keep_until(const ice_steps *steps, const ice_output *output, double latest,
                          ice_error *err) {
  const ice_atomic_file atomic = ice_atomic_file_in_place(output->mesh->comm, steps->path);
  const int64_t opening = ice_outbin_size_with(steps, output, 0);
  const int64_t step = ice_outbin_size_with(steps, output, 1) - opening;
  ice_mapping file = {0};
  int64_t count = 0;
  if (atomic.comm->rank == 0 && !open_own(&file, steps, err)) {
    count = (file.size - opening) / step;
    const ice_mapping last = {file.bytes + opening + ice_max(0, count - 1) * step, step};
    if (count && !ice_outbin_finished(last, latest).count) count--;
    if (opening + count * step < file.size) shorten(&atomic, opening + count * step, err);
  }
  ice_mapping_close(&file);
  ice_comm_broadcast(atomic.comm, &count, sizeof count, 0);
  ice_agree(atomic.comm, err);
  return count;
}

static ice_status write_step(const ice_steps *steps, const ice_output *output, int64_t index,
                             ice_error *err) {
  (void)index; /* the time tells where a step goes */
  const ice_atomic_file atomic = ice_atomic_file_in_place(output->mesh->comm, steps->path);
  const int64_t count = keep_until(steps, output, nextafter(output->mesh->time, -INFINITY), err);
  const int64_t size = ice_outbin_size_with(steps, output, count);
  if (err->status) return err->status;
  ice_outbin_write_step(steps, output, &atomic, count, err);
  if (ice_agree(atomic.comm, err) && atomic.comm->rank == 0) shorten(&atomic, size, err);
  return err->status;
}

/* The file has no other steps than finished ones, but holds on to the room for them. */
static ice_status cut(const ice_steps *steps, const ice_output *output, int64_t count,
                      ice_error *err) {
  (void)count;
  const ice_atomic_file atomic = ice_atomic_file_in_place(output->mesh->comm, steps->path);
  const int64_t size =
      ice_outbin_size_with(steps, output, keep_until(steps, output, INFINITY, err));
  if (!err->status && atomic.comm->rank == 0) shorten(&atomic, size, err);
  return ice_agree(atomic.comm, err);
}

const ice_steps_format ice_outbin_steps_format = {begin, write_step, cut};
