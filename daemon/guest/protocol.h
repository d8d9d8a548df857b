// What guests and the simulator share. It is C, as the guests' runtime is.
//
// One guest, a real process or thread, runs at a time. It logs what it does, and hands over when it
// must know what the others have done. Its proxy plays the log on the model, and then gives it its
// next turn. Since they never run together, only the turn itself needs atomic operations.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Holds the descriptors of the world and of a socket to the simulator, and the guest's number.
// Without it, a program runs as any other.
#define GUEST_VARIABLE "SHMLAB_GUEST"

// All shared mappings lie in one aligned range, so that a hook's test is a shift and a compare.
#define GUEST_SHARED_BITS 40
#define GUEST_SHARED_BASE ((uint64_t)0x20 << GUEST_SHARED_BITS)

enum {
  guests_max = 60000,  // Numbers are never used again.
  guest_log_max = 1024,
  guest_keys_max = 256,
  guest_label_max = 80,
  guest_text_max = 4096,
  guest_ends_max = 1 << 18,
  guest_words_max = 1 << 15,
  guest_sites_max = 1 << 16,
};

enum GuestPace {
  pace_untimed,   // Guests hand over only to wait, and their accesses are not logged.
  pace_lockstep,  // Every atomic operation on shared memory waits for its turn.
  pace_careful,   // But for those on words that no other guest has used lately.
  pace_full,      // And but for those that only count: see runtime/run_ahead.c.
};

enum GuestEvent {
  event_read,
  event_write,
  event_load,   // Volatile.
  event_store,  // Volatile, or to a lock word.
  event_update,
  event_compare_exchange,  // `value` is what it expects.
  event_swapped,           // No access: a compare-and-exchange that had waited changed its word.
  event_fence,
  event_heavy_fence,
  event_pause,
  event_system_call,  // It copied `value` bytes.
  event_yield,
  // The rest are the kernel's work, not the CPU's.
  event_wake,    // At most `value` of those that wait for the key `address`.
  event_signal,  // The signal `value`, to the guest `address`.
  event_timer,   // SIGALRM in `value` ns, or never if 0, and then every `address` ns.
  event_fork,    // The guest `address` begins, as the host's process `value`.
  event_thread,
  event_unmap,
  event_line,  // It wrote `bytes` of its tally, which are at `value` in the mailbox's text.
};

enum GuestFlag {
  flag_awaited = 1,  // The guest does it on its next turn. Any other it has done already.
  flag_counting = 2,
  flag_retried = 4,     // Its code tries again with the value that it finds.
  flag_changes = 8,     // A compare-and-exchange changed its word.
  flag_exchanges = 16,  // An update stores its `value`.
};

// The code that did something, and then what called its function, and so on.
struct GuestOrigin {
  uint64_t code[3];
};

struct GuestEntry {
  uint8_t event;
  uint8_t flags;
  int8_t step;  // What a counting operation added.
  uint32_t bytes;
  uint64_t work;  // Accesses of any kind since the last entry.
  uint64_t address;
  uint64_t value;
  struct GuestOrigin origin;
};

enum GuestRequest {
  request_turn,   // The reply is what came of the last entry.
  request_spin,   // While the word `subject` holds its value. The reply is the number of polls.
  request_block,  // Until a key is woken, a signal comes or the timeout passes: true for the last.
  request_flush,  // A file's data is to reach the disk.
  request_map,    // `subject.value` bytes of the descriptor that it has sent. Replies where.
  request_exit,
};

struct GuestMailbox {
  uint32_t has_turn;  // A futex.
  bool alive;
  int32_t host_pid;
  int32_t host_thread;
  uint64_t load_offset;  // What its program's addresses have been moved by.

  int64_t now;  // Virtual nanoseconds at the start of the turn.
  uint32_t cpu;
  uint32_t node;
  uint64_t signals;  // Bit N - 1 for a signal N that it is to raise.
  uint64_t reply;

  uint32_t request;
  struct GuestEntry subject;   // Its `work` is that after the last entry.
  int64_t timeout;             // Negative for none.
  char call[24];               // The libc function that blocks.
  char role[guest_label_max];  // What it is and waits for, in its program's own words.
  char wait[guest_label_max];
  uint32_t key_count;
  uint32_t entry_count;
  uint32_t text_bytes;
  struct GuestEntry log[guest_log_max];
  uint64_t keys[guest_keys_max];
  char text[guest_text_max];
};

// One end of a socket or pipe. Its number is a key, and its peer's differs in the lowest bit.
struct GuestEnd {
  uint16_t holders;
  bool awaited_alone;  // A guest is blocked on this socket, and on no other.
  bool awaits_room;
};

// How one word has been used lately. Times are virtual microseconds.
struct GuestWord {
  uint32_t tag;
  uint16_t user;
  int8_t last_step;
  bool counted;  // Its last increment came from code that is known to count.
  uint32_t used_at;
  uint32_t shared_until;
  uint32_t guarded_until;
  uint32_t stacked_site;  // 1 + the site of an increment that came on top of another guest's.
};

struct GuestSite {
  bool counts;
  bool retries;
};

struct GuestWorld {
  uint32_t turn_over;  // A futex.
  uint32_t pace;
  uint32_t cpus;
  uint64_t access_ps;
  uint64_t seed;
  char tally[256];  // A file whose name starts so is not written: its lines are events.

  uint32_t guest_count;
  uint32_t connects;
  uint32_t accepts;
  uint32_t pipes;
  struct GuestEnd ends[guest_ends_max];
  struct GuestWord words[guest_words_max];
  struct GuestSite sites[guest_sites_max];
  struct GuestMailbox mailboxes[guests_max];
};

// Process ids are virtual, since programs hash and print them.
static inline int32_t guest_pid_of(uint32_t guest) { return (int32_t)(100000 + guest); }
// The key that is woken when a guest has ended.
static inline uint64_t guest_end_key(uint32_t guest) { return guest_ends_max + (uint64_t)guest; }
