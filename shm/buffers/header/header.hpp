// What a header strategy is given: one buffer's state word, and the strategy's own lock if it has
// asked for one. README.md lists what a strategy provides.
#pragma once

#include <optional>

#include "shm/buffers/page.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {

// One process's pins that the state words do not count: a buffer's number plus 1, or 0.
struct alignas(cpu::apart_bytes) PinSlots {
  std::array<cpu::Atomic<uint32_t>, 16> buffers;
  SHMLAB_FIELDS(buffers)
};

struct BufferHeader {
  Client& client;
  cpu::Atomic<BufferState>& state;
  SpinLock lock;  // Its id names the header under every strategy. A CombinedState lies here too.
  CounterId cas_retries;
  const Array<PinSlots>& pin_slots;  // Empty unless the strategy declares `has_pin_slots`.
};

inline std::vector<Shape::Bits> buffer_state_bits() {
  using namespace buffer_state;
  return {{"pins", pins},
          {"usage", usage},
          {"locked", locked},
          {"dirty", dirty},
          {"valid", valid},
          {"tag_valid", tag_valid},
          {"io_in_progress", io_in_progress},
          {"just_dirtied", just_dirtied},
          {"pin_count_waiter", pin_count_waiter},
          {"checkpoint_needed", checkpoint_needed},
          {"setting_hints", setting_hints},
          {"pinned_in_slots", pinned_in_slots}};
}

// A pin raises the usage count, but not past `usage_limit`.
constexpr BufferState with_pin(BufferState state, uint32_t usage_limit) {
  const BufferState usage = usage_count(state) < usage_limit ? buffer_state::one_usage : 0;
  return state + buffer_state::one_pin + usage;
}

inline BufferState had_a_pin(BufferState before_unpin) {
  ensure((before_unpin & buffer_state::pins) != 0, "a buffer's reference count has lost a pin");
  return before_unpin;
}

// The pins of a strategy that counts them in the state word, by means of its update().
template <typename Strategy>
struct PinsInState {
  static constexpr bool has_combined_state = false;
  static cpu::Atomic<BufferState>& word_of(const BufferHeader& header) { return header.state; }

  static uint32_t pin_count(const BufferHeader& /*header*/, BufferState state) {
    return state & buffer_state::pins;
  }

  [[gnu::always_inline]] static BufferState pin(const BufferHeader& header, uint32_t usage_limit) {
    return Strategy::update(header,
                            [=](BufferState state) { return with_pin(state, usage_limit); });
  }

  [[gnu::always_inline]] static BufferState unpin(const BufferHeader& header) {
    return had_a_pin(
        Strategy::update(header, [](BufferState state) { return state - buffer_state::one_pin; }));
  }

  [[gnu::always_inline]] static void pin_and_unlock(const BufferHeader& header, BufferState state) {
    Strategy::unlock(header, state + buffer_state::one_pin);
  }

  // Lowers the usage count of an unpinned buffer, or pins it if that is 0. Returns the old state.
  static BufferState age_or_claim(const BufferHeader& header) {
    // Relaxed: passing over a buffer that has just been unpinned does no harm.
    const auto seen = static_cast<BufferState>(Strategy::word_of(header).load(cpu::relaxed));
    if ((seen & buffer_state::pins) != 0) return seen;
    return Strategy::update(header, [](BufferState state) -> std::optional<BufferState> {
      if ((state & buffer_state::pins) != 0) return std::nullopt;
      return usage_count(state) > 0 ? state - buffer_state::one_usage
                                    : state + buffer_state::one_pin;
    });
  }
};

}  // namespace shmlab
