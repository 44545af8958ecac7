#include "io/common/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

ice_status ice_mapping_open(ice_mapping *mapping, const char *path, ice_error *err) {
  *mapping = (ice_mapping){0};
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  void *bytes = MAP_FAILED;
  if (descriptor >= 0 && fstat(descriptor, &status) == 0)
    bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED)
    ice_fail(err, errno == ENOMEM ? ICE_SYSTEM_FAULT : ICE_BAD_INPUT, "%s: cannot read it: %s",
             path, strerror(errno));
  else
    *mapping = (ice_mapping){bytes, status.st_size};
  if (descriptor >= 0) close(descriptor);
  return err->status;
}

void ice_mapping_close(ice_mapping *mapping) {
  if (mapping->bytes) munmap((void *)mapping->bytes, (size_t)mapping->size);
  *mapping = (ice_mapping){0};
}
