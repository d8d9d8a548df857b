// The runtime that guests are linked with, in place of ThreadSanitizer's. It knows libc and the
// CPU. The linker's --wrap sends a guest's call of NAME to __wrap_NAME here.
//
// An assembly hook saves no vector registers, so nothing that it reaches may call libc.
#pragma once

#include <errno.h>
#include <poll.h>
#include <stddef.h>
#include <sys/time.h>
#include <time.h>

#include "daemon/guest/protocol.h"

#define WRAPPED(name) __wrap_##name
int WRAPPED(usleep)(uint32_t microseconds);

#pragma GCC visibility push(hidden)

// Guests keep their frame pointers. libc, which may have called the guest's function, does not.
static inline struct GuestOrigin origin_of(void* site, void* const* frame) {
  enum { frame_bytes_max = 1 << 16 };
  void* const* const outer = frame[0];
  const bool is_frame = (uint64_t)outer - (uint64_t)frame < frame_bytes_max;
  return (struct GuestOrigin){
      {(uint64_t)site, (uint64_t)frame[1], is_frame ? (uint64_t)outer[1] : 0}};
}
// For a function that the guest calls.
#define CALL_SITE __builtin_return_address(0), *(void***)__builtin_frame_address(0)
#define ORIGIN origin_of(CALL_SITE)

struct Self {
  int64_t work_left;  // Each hook takes one. Below 0, the guest looks up from its work.
  int64_t work_mark;  // work_left at the last entry.
  int64_t work_logged;
  struct GuestMailbox* box;  // Null off the model.
  uint32_t number;
  uint32_t stretch;  // Changes with each turn and atomic operation.
};

extern __thread struct Self self;
extern struct GuestWorld* world;
extern uint32_t process_number;  // Of this process's first thread.
extern bool has_children;
extern int simulator_socket;

static inline bool is_shared(const volatile void* address) {
  return (uint64_t)address >> GUEST_SHARED_BITS == GUEST_SHARED_BASE >> GUEST_SHARED_BITS;
}
static inline bool is_timed(void) { return self.box != NULL && world->pace != pace_untimed; }

static inline uint64_t read_word(uint64_t address, uint32_t bytes) {
  if (bytes == 1) return *(volatile uint8_t*)address;
  if (bytes == 2) return *(volatile uint16_t*)address;
  return bytes == 4 ? *(volatile uint32_t*)address : *(volatile uint64_t*)address;
}

static inline int64_t nanoseconds_in(const struct timespec* time) {
  return time->tv_sec * 1000000000 + time->tv_nsec;
}
static inline int64_t nanoseconds_in_timeval(const struct timeval* time) {
  return time->tv_sec * 1000000000 + time->tv_usec * 1000;
}

// turns.c
uint32_t new_guest(void);
void become_guest(uint32_t number);  // Returns at its first turn.
void log_entry(struct GuestEntry entry);
void log_system_call(uint64_t bytes_copied);
void log_wake(uint64_t key, uint64_t count);
uint64_t hand_over(enum GuestRequest request);
void look_up(void);
int64_t virtual_now(void);
_Noreturn void give_up(const char* why);

void prepare_to_block(const char* call);
enum Woken { woken_by_key, woken_by_timeout, woken_by_handler };
// `timeout` may be null for none, and otherwise is left as the time that remains.
enum Woken block(const char* call, const uint64_t* keys, uint32_t key_count, int64_t* timeout);

// accesses.c
void touch_range(const void* address, size_t bytes, enum GuestEvent event,
                 struct GuestOrigin origin);

// atomics.c
enum Change { change_add, change_exchange, change_compare, change_loop, change_other };
void before_update(uint64_t address, uint32_t bytes, enum Change change, uint64_t operand,
                   uint64_t expected, struct GuestOrigin origin);
void before_load(uint64_t address, uint32_t bytes, struct GuestOrigin origin);
void before_store(uint64_t address, uint32_t bytes, struct GuestOrigin origin);
void before_fence(void);
void await_word(const void* address,
                struct GuestOrigin origin);  // As for an update, and always in turn.
bool is_lock_word(uint64_t address);
void note_waiting(void);

// spins.c
void note_polled(uint64_t address, uint32_t bytes);  // With 0, the last access was no load.
bool is_shown_old_value(uint64_t address);
void show_true_value(void);
void before_pause(struct GuestOrigin origin);

// run_ahead.c
bool is_quiet(uint64_t address);  // Also notes this guest's use of it.
bool only_counts(uint64_t address, int64_t step, uint64_t site);
void note_change(uint64_t address, int64_t step, uint64_t site);
void note_guarding(uint64_t address);
struct GuestSite* site_at(uint64_t site);

// sockets.c
void share_ends_with_child(void);
void release_ends(void);
void forget_descriptor(int fd);
bool await_readable(int fd);  // These two give false if a signal's handler came first.
bool await_writable(int fd);
void after_receiving(int fd);
void after_sending(int fd);
uint32_t end_of(int fd);  // 0 for a descriptor that is no socket or pipe.
bool is_connection(uint32_t end);

// polls.c
int poll_on_model(const char* call, struct pollfd* fds, nfds_t count, int64_t* timeout);
void forget_interest(int fd);

#pragma GCC visibility pop
