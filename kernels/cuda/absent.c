/* The cuda back end of a build without CUDA, which can only say so. */
#include "backend/backend.h"

static ice_status open_device(const ice_comm *comm, int number, ice_device *device,
                              ice_error *err) {
  (void)comm, (void)number, (void)device;
  return ice_fail(err, ICE_SYSTEM_FAULT, "this icestream was built without CUDA");
}

const ice_backend ice_backend_cuda = {.name = "cuda", .open = open_device};
