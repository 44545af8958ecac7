#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local ice_recovery *memory_recovery;

void ice_recovery_begin(ice_recovery *point) {
  point->outer = memory_recovery;
  point->bytes_wanted = 0;
  memory_recovery = point;
}

void ice_recovery_end(const ice_recovery *point, size_t *shortage) {
  memory_recovery = point->outer;
  if (!point->bytes_wanted) return;
#pragma omp atomic write
  *shortage = point->bytes_wanted;
}

void ice_memory_run_out(size_t bytes_wanted) {
  if (!memory_recovery) __builtin_trap(); /* the command and the library always have a guard */
  memory_recovery->bytes_wanted = bytes_wanted;
  longjmp(memory_recovery->place, 1);
}

static size_t total_bytes(int64_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) ice_memory_run_out(SIZE_MAX);
  return bytes ? bytes : 1;
}

/* Set-up touches gigabytes once, so with small pages it would spend most of its time in faults. */
static void ask_for_huge_pages(void *memory, size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), into_page = (uintptr_t)memory % page;
  if (bytes >= (size_t)4 << 20)
    madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *ice_alloc(int64_t count, size_t size) {
  const size_t bytes = total_bytes(count, size);
  void *memory = calloc(1, bytes);
  if (!memory) ice_memory_run_out(bytes);
  ask_for_huge_pages(memory, bytes);
  return memory;
}

void *ice_resize(void *memory, int64_t count, size_t size) {
  const size_t bytes = total_bytes(count, size);
  void *resized = realloc(memory, bytes);
  if (!resized) ice_memory_run_out(bytes);
  ask_for_huge_pages(resized, bytes);
  return resized;
}

void *ice_duplicate(const void *items, int64_t count, size_t size) {
  void *copy = ice_alloc(count, size);
  ice_copy_in_parallel(copy, items, (size_t)count * size);
  return copy;
}

void ice_copy_in_parallel(void *to, const void *from, size_t bytes) {
  const size_t piece = (size_t)1 << 19;
  if (bytes <= piece) { /* even a team of one takes longer than a short copy */
    if (bytes) memcpy(to, from, bytes);
    return;
  }
#pragma omp parallel for
  for (size_t at = 0; at < bytes; at += piece)
    memcpy((char *)to + at, (const char *)from + at, bytes - at < piece ? bytes - at : piece);
}

void ice_touch_in_parallel(void *zeros, size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
#pragma omp parallel for
  for (size_t at = 0; at < bytes; at += page) ((char *)zeros)[at] = 0;
}
