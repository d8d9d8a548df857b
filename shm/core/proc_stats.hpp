// What one process tells the outside. Only that process writes here, with plain stores to lines of
// its own. A reader must treat every value as untrusted: the process may have died at any point.
#pragma once

#include <array>

#include "shm/core/catalog.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

enum class Mode : uint8_t {
  none,
  exclusive,
  shared,
  share_exclusive,
  until_free,  // Only waited in: the waiter wants to know of a release, not to have the lock.
  spin,        // A spinlock.
  inner_spin,  // The spinlock, or lock bit, inside a sleeping lock.
};

// One lock or other thing to wait for, and optionally a mode. It fits in a register.
class LockId {
 public:
  constexpr LockId() = default;
  constexpr explicit LockId(EventId event, uint32_t index = 0, Mode mode = Mode::none)
      : bits_(uint64_t{index} << 32 | static_cast<uint64_t>(mode) << 8 |
              static_cast<uint64_t>(event)) {}
  static constexpr LockId from_bits(uint64_t bits) { return std::bit_cast<LockId>(bits); }

  constexpr uint64_t bits() const { return bits_; }
  constexpr size_t event() const { return bits_ & 0xff; }
  constexpr Mode mode() const { return static_cast<Mode>(bits_ >> 8 & 0xff); }
  constexpr uint32_t index() const { return static_cast<uint32_t>(bits_ >> 32); }
  constexpr LockId in(Mode mode) const {
    return from_bits((bits_ & ~uint64_t{0xff00}) | static_cast<uint64_t>(mode) << 8);
  }
  constexpr bool operator==(const LockId&) const = default;

 private:
  uint64_t bits_ = 0;
};

struct alignas(cpu::line_bytes) EventStats {
  cpu::Observed<uint64_t> acquires;
  cpu::Observed<uint64_t> contended;
  cpu::Observed<uint64_t> spins;
  cpu::Observed<uint64_t> sleeps;
  cpu::Observed<Nanoseconds> wait_ns;
  cpu::Observed<Nanoseconds> spinlock_wait_ns;
  cpu::Observed<uint64_t> last_contended;  // So that one acquisition counts once in `contended`.
};

enum class ProcState : uint8_t {
  unused,
  starting,
  ready,
  done,  // With its work, but not yet with its clean-up.
  finished,
  failed
};

struct alignas(cpu::apart_bytes) ProcStats {
  static constexpr size_t held_max = 200;  // As in PostgreSQL.
  static constexpr Nanoseconds not_waiting = 0;

  cpu::Observed<uint64_t> ops;
  cpu::Observed<uint64_t> waiting_for;       // A LockId; meaningful while `waiting_since` is set.
  cpu::Observed<Nanoseconds> waiting_since;  // The clock plus 1, or not_waiting.
  cpu::Observed<uint32_t> held_count;
  cpu::Observed<ProcState> state;
  std::array<cpu::Observed<uint64_t>, held_max> held;  // LockIds with their modes, oldest first.

  std::array<cpu::Observed<uint64_t>, Catalog::counters_max> counters;
  std::array<cpu::Observed<uint64_t>, Catalog::maxima_max> maxima;
  std::array<EventStats, Catalog::events_max> events;

  cpu::Observed<Nanoseconds> longest_wait;  // Of those that met the window.
  cpu::Observed<Nanoseconds> finished_at;   // With its work.
  cpu::Observed<Nanoseconds> final_cpu_ns;
  cpu::Observed<uint64_t> context_switches;  // Within the window; set as the process ends.

  // The first violation that the process saw. The texts are complete once `violated` is set.
  cpu::Observed<bool> violated;
  std::array<char, 32> violation_kind;
  std::array<char, 480> violation_message;
};

}  // namespace shmlab
