// The hooks that the compiler puts before each access to memory, and libc's copies.
#include <string.h>

#include "daemon/guest/runtime/runtime.h"

enum { line_bytes = 64, lines_remembered = 128, bytes_per_access = 16 };

// A line is logged once in a stretch for reading, and once for writing.
struct SeenLine {
  uint64_t line;
  uint32_t stretch;
  bool written;
};
static __thread struct SeenLine seen_lines[lines_remembered];

static bool is_news(uint64_t address, size_t bytes, bool write) {
  const uint64_t line = address / line_bytes;
  if ((address + bytes - 1) / line_bytes != line) return true;
  struct SeenLine* const seen = &seen_lines[line % lines_remembered];
  if (seen->line == line && seen->stretch == self.stretch && (seen->written || !write))
    return false;
  *seen = (struct SeenLine){line, self.stretch, write};
  return true;
}

void touch_range(const void* address, size_t bytes, enum GuestEvent event,
                 struct GuestOrigin origin) {
  if (!is_shared(address) || bytes == 0 || !is_timed()) return;
  show_true_value();
  if (!is_news((uint64_t)address, bytes, event == event_write)) return;
  log_entry((struct GuestEntry){.event = event,
                                .bytes = bytes < UINT32_MAX ? (uint32_t)bytes : UINT32_MAX,
                                .address = (uint64_t)address,
                                .origin = origin});
}

__attribute__((noinline)) static void attend(void* address, size_t bytes, enum GuestEvent event,
                                             void* site, void* const* frame) {
  if (self.work_left < 0) look_up();
  if (!is_shared(address) || !is_timed()) return;
  const struct GuestOrigin origin = origin_of(site, frame);
  const uint64_t word = (uint64_t)address;
  const bool is_word = bytes <= sizeof(uint64_t);
  if (is_word && event == event_load) {
    before_load(word, (uint32_t)bytes, origin);
  } else if (is_word && (event == event_store || (event == event_write && is_lock_word(word)))) {
    before_store(word, (uint32_t)bytes, origin);
  } else {
    const bool reads = event == event_read || event == event_load;
    touch_range(address, bytes, reads ? event_read : event_write, origin);
  }
}

#define HOOK(name, bytes, event)                                           \
  void __tsan_##name##bytes(void* address) {                               \
    if (__builtin_expect(--self.work_left < 0 || is_shared(address), 0)) { \
      attend(address, bytes, event, CALL_SITE);                            \
    }                                                                      \
  }
#define HOOKS(bytes)                        \
  HOOK(read, bytes, event_read)             \
  HOOK(write, bytes, event_write)           \
  HOOK(unaligned_read, bytes, event_read)   \
  HOOK(unaligned_write, bytes, event_write) \
  HOOK(volatile_read, bytes, event_load)    \
  HOOK(volatile_write, bytes, event_store)

HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

static void count_bytes(size_t bytes) {
  self.work_left -= 1 + (int64_t)(bytes / bytes_per_access);
  if (self.work_left < 0) look_up();
}

void __tsan_init(void) {}

void __tsan_read_range(void* address, size_t bytes) {
  count_bytes(bytes);
  touch_range(address, bytes, event_read, ORIGIN);
}

void __tsan_write_range(void* address, size_t bytes) {
  count_bytes(bytes);
  touch_range(address, bytes, event_write, ORIGIN);
}

static void before_copy(void* to, const void* from, size_t bytes, struct GuestOrigin origin) {
  count_bytes(bytes);
  touch_range(from, bytes, event_read, origin);
  touch_range(to, bytes, event_write, origin);
}

void* WRAPPED(memcpy)(void* to, const void* from, size_t bytes) {
  before_copy(to, from, bytes, ORIGIN);
  return memcpy(to, from, bytes);
}

void* WRAPPED(memmove)(void* to, const void* from, size_t bytes) {
  before_copy(to, from, bytes, ORIGIN);
  return memmove(to, from, bytes);
}

void* WRAPPED(memset)(void* to, int value, size_t bytes) {
  before_copy(to, NULL, bytes, ORIGIN);
  return memset(to, value, bytes);
}

int WRAPPED(memcmp)(const void* first, const void* second, size_t bytes) {
  before_copy(NULL, first, bytes, ORIGIN);
  touch_range(second, bytes, event_read, ORIGIN);
  return memcmp(first, second, bytes);
}
