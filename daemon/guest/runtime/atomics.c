// Atomic operations and volatile accesses. The model only times one; the guest then executes the
// real instruction, before any other guest runs.
#include "daemon/guest/runtime/runtime.h"

// A spinlock is released by a plain store. Were the guest to run ahead through that, nobody would
// ever find the lock held, so it remembers the words that it has exchanged.
enum { lock_words_max = 8 };
static __thread uint64_t lock_words[lock_words_max];
static __thread uint32_t lock_word_count;

static __thread uint64_t last_word;  // That it loaded or updated.

// A compare-and-exchange that has just failed.
static __thread struct Failure {
  uint64_t address;
  uint64_t found;
  uint64_t site;
  uint32_t stretch;
  bool retry_is_paid;  // The model went on until an attempt succeeded, so the next one is that.
} failure;

bool is_lock_word(uint64_t address) {
  for (uint32_t i = 0; i < lock_words_max; ++i) {
    if (lock_words[i] == address) return true;
  }
  return false;
}

void note_waiting(void) {
  if (last_word != 0 && is_timed()) note_guarding(last_word);
}

static struct GuestEntry entry_for(enum GuestEvent event, uint64_t address, uint32_t bytes,
                                   struct GuestOrigin origin) {
  return (struct GuestEntry){.event = event, .bytes = bytes, .address = address, .origin = origin};
}

static uint64_t await_turn_for(struct GuestEntry entry) {
  entry.flags |= flag_awaited;
  log_entry(entry);
  return hand_over(request_turn);
}

// A stale value only makes a compare-and-exchange fail, or a spin begin, so a load never waits.
void before_load(uint64_t address, uint32_t bytes, struct GuestOrigin origin) {
  if (is_shown_old_value(address)) return;
  is_quiet(address);
  log_entry(entry_for(event_load, address, bytes, origin));
  note_polled(address, bytes);
  last_word = address;
}

void before_store(uint64_t address, uint32_t bytes, struct GuestOrigin origin) {
  note_polled(0, 0);
  const struct GuestEntry entry = entry_for(event_store, address, bytes, origin);
  is_quiet(address) ? log_entry(entry) : (void)await_turn_for(entry);
  note_guarding(address);
}

void before_fence(void) {
  if (!is_timed()) return;
  log_entry((struct GuestEntry){.event = event_fence});
  ++self.stretch;
}

void await_word(const void* address, struct GuestOrigin origin) {
  if (!is_timed()) return;
  note_polled(0, 0);
  await_turn_for(entry_for(event_update, (uint64_t)address, sizeof(uint32_t), origin));
}

static int64_t extended(uint64_t value, uint32_t bytes) {
  const uint32_t spare = 64 - 8 * bytes;
  return (int64_t)(value << spare) >> spare;
}

// Whether this attempt has been paid for already. It also learns which code retries.
static bool follows_paid_failure(uint64_t address, uint32_t bytes, uint64_t expected) {
  const bool retries = failure.address == address && failure.stretch == self.stretch &&
                       extended(expected - failure.found, bytes) == 0;
  failure.address = 0;
  if (retries) site_at(failure.site)->retries = true;
  return retries && failure.retry_is_paid;
}

// What the operation would add to the word as it is now. Of some, only that it is not 1.
static int64_t step_of(uint64_t old, uint32_t bytes, enum Change change, uint64_t operand) {
  if (change == change_add) return extended(operand, bytes);
  return change == change_compare ? extended(operand - old, bytes) : 0;
}

void before_update(uint64_t address, uint32_t bytes, enum Change change, uint64_t operand,
                   uint64_t expected, struct GuestOrigin origin) {
  --self.work_left;
  if (!is_shared((void*)address)) return before_fence();
  if (!is_timed()) return;
  show_true_value();
  note_polled(0, 0);
  last_word = address;
  if (change != change_add && !is_lock_word(address)) {
    lock_words[lock_word_count++ % lock_words_max] = address;
  }
  const bool compares = change == change_compare;
  const bool is_paid = compares && follows_paid_failure(address, bytes, expected);
  const int64_t step = step_of(expected, bytes, change, operand);
  const bool attempts = compares || change == change_loop;
  struct GuestEntry entry =
      entry_for(attempts ? event_compare_exchange : event_update, address, bytes, origin);
  entry.value = compares ? expected : operand;
  if (change == change_loop || site_at(origin.code[0])->retries) entry.flags |= flag_retried;
  if (change == change_exchange) entry.flags |= flag_exchanges;

  const bool quiet = is_quiet(address);
  const bool counts = !quiet && !is_paid && only_counts(address, step, origin.code[0]);
  const bool awaits = !quiet && !is_paid && !counts;
  const bool model_swapped = awaits && await_turn_for(entry) != 0;
  const uint64_t found = read_word(address, bytes);
  const bool fails = compares && extended(found - expected, bytes) != 0;
  if (compares && !fails && step != 0) entry.flags |= flag_changes;
  if (counts && !fails) entry.flags |= flag_counting, entry.step = (int8_t)step;
  if (awaits || is_paid) entry.event = event_swapped;
  if (entry.event != event_swapped || (entry.flags & flag_changes) != 0) log_entry(entry);
  ++self.stretch;
  if (fails) {
    failure = (struct Failure){address, found, origin.code[0], self.stretch, model_swapped};
  } else {
    note_change(address, step, origin.code[0]);
  }
}

// The compiler turns its own atomic built-ins into these calls. x86 has no instruction that gives
// the old value of a bitwise operation, so such a one is a loop.

#define BEFORE_UPDATE(address, change, operand, expected) \
  before_update((uint64_t)(address), sizeof *(address), change, operand, expected, ORIGIN)

#define BEFORE_LOAD(address)           \
  if (--self.work_left < 0) look_up(); \
  if (is_shared(address) && is_timed()) before_load((uint64_t)(address), sizeof *(address), ORIGIN)

#define BITWISE(bits, name)                                                   \
  uint##bits##_t __tsan_atomic##bits##_fetch_##name(uint##bits##_t* address,  \
                                                    uint##bits##_t operand) { \
    BEFORE_LOAD(address);                                                     \
    BEFORE_UPDATE(address, change_loop, operand, 0);                          \
    return __atomic_fetch_##name(address, operand, __ATOMIC_SEQ_CST);         \
  }

#define UPDATE(bits, name, builtin, change, sign)                                                \
  uint##bits##_t __tsan_atomic##bits##_##name(uint##bits##_t* address, uint##bits##_t operand) { \
    BEFORE_UPDATE(address, change, sign(uint64_t) operand, 0);                                   \
    return builtin(address, operand, __ATOMIC_SEQ_CST);                                          \
  }

#define COMPARE(bits, strength)                                                             \
  bool __tsan_atomic##bits##_compare_exchange_##strength(                                   \
      uint##bits##_t* address, uint##bits##_t* expected, uint##bits##_t desired) {          \
    BEFORE_UPDATE(address, change_compare, desired, *expected);                             \
    return __atomic_compare_exchange_n(address, expected, desired, false, __ATOMIC_SEQ_CST, \
                                       __ATOMIC_SEQ_CST);                                   \
  }

#define ATOMICS(bits)                                                                          \
  uint##bits##_t __tsan_atomic##bits##_load(const uint##bits##_t* address) {                   \
    BEFORE_LOAD(address);                                                                      \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                         \
  }                                                                                            \
  void __tsan_atomic##bits##_store(uint##bits##_t* address, uint##bits##_t value, int order) { \
    if (order == __ATOMIC_SEQ_CST) {                                                           \
      BEFORE_UPDATE(address, change_exchange, value, 0);                                       \
    } else if (is_shared(address) && is_timed()) {                                             \
      before_store((uint64_t)address, sizeof *address, ORIGIN);                                \
    }                                                                                          \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                        \
  }                                                                                            \
  UPDATE(bits, exchange, __atomic_exchange_n, change_exchange, +)                              \
  UPDATE(bits, fetch_add, __atomic_fetch_add, change_add, +)                                   \
  UPDATE(bits, fetch_sub, __atomic_fetch_sub, change_add, -)                                   \
  BITWISE(bits, and)                                                                           \
  BITWISE(bits, or)                                                                            \
  BITWISE(bits, xor)                                                                           \
  BITWISE(bits, nand)                                                                          \
  COMPARE(bits, strong)                                                                        \
  COMPARE(bits, weak)

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(int order) {
  if (order != __ATOMIC_SEQ_CST) return;  // On x86, the others bind only the compiler.
  before_fence();
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_atomic_signal_fence(void) {}
