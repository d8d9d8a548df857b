// Pins of a hot page write no shared line. Once two processes are seen to pin a much-used page at
// the same time, it is marked, and each later pin goes into a slot of the pinner's own. Whoever
// locks the header removes the mark and moves those pins into the count, much as PostgreSQL moves
// fast-path relation locks into the lock table. So under the lock the count is always whole.
#pragma once

#include "shm/buffers/header/atomic.hpp"

namespace shmlab {

struct DistributedHeader : AtomicHeader {
  static constexpr bool has_pin_slots = true;

  static BufferState lock(const BufferHeader& header) {
    const BufferState state = AtomicHeader::lock(header);
    if ((state & buffer_state::pinned_in_slots) == 0) return state;
    return (state & ~buffer_state::pinned_in_slots) + collect_pins(header) * buffer_state::one_pin;
  }

  [[gnu::always_inline]] static BufferState pin(const BufferHeader& header, uint32_t usage_limit) {
    // Relaxed: only a hint, which is read again after the slot is filled.
    if (takes_slot_pins(header.state.load(cpu::relaxed))) {
      if (const std::optional<BufferState> state = pin_in_slot(header)) return *state;
    }
    return update(header, [=](BufferState state) {
      return with_pin(state, usage_limit) | (is_hot(state) ? buffer_state::pinned_in_slots : 0);
    });
  }

  [[gnu::always_inline]] static BufferState unpin(const BufferHeader& header) {
    // A cleanup waiter would have collected the pin, so there is no flag to report.
    return empty_slot(slot_of(header, header.client.number()), header)
               ? 0
               : AtomicHeader::unpin(header);
  }

  static BufferState age_or_claim(const BufferHeader& header) {
    using namespace buffer_state;
    const BufferState seen = update(header, [](BufferState state) -> std::optional<BufferState> {
      if ((state & (pins | pinned_in_slots)) != 0) return std::nullopt;
      return usage_count(state) > 0 ? state - one_usage : state + one_pin;
    });
    if ((seen & pinned_in_slots) == 0) return seen;
    unlock(header, lock(header));
    return seen | one_pin;  // Passed over this time, as if it were pinned.
  }

 private:
  static bool is_hot(BufferState state) {
    using namespace buffer_state;
    return (state & pins) != 0 && usage_count(state) == usage_count_max &&
           (state & (valid | pin_count_waiter)) == valid;
  }
  static bool takes_slot_pins(BufferState state) {
    using namespace buffer_state;
    return (state & (pinned_in_slots | locked)) == pinned_in_slots;
  }

  static uint32_t entry_for(const BufferHeader& header) { return header.lock.id.index() + 1; }
  static cpu::Atomic<uint32_t>& slot_of(const BufferHeader& header, ProcNumber number) {
    auto& slots = header.pin_slots[number].buffers;
    return slots[entry_for(header) % slots.size()];
  }

  // The owner and a collector may race for a pin; one of them gets it.
  static bool empty_slot(cpu::Atomic<uint32_t>& slot, const BufferHeader& header) {
    uint32_t entry = entry_for(header);
    return slot.load() == entry && slot.compare_exchange(entry, 0);
  }

  static std::optional<BufferState> pin_in_slot(const BufferHeader& header) {
    cpu::Atomic<uint32_t>& slot = slot_of(header, header.client.number());
    uint32_t empty = 0;
    if (!slot.compare_exchange(empty, entry_for(header))) return std::nullopt;
    // Either this sees the lock bit, or its holder sees our slot.
    const BufferState state = header.state.load();
    if (takes_slot_pins(state)) return state;
    if (empty_slot(slot, header)) return std::nullopt;
    return update(header, [](BufferState /*collected*/) { return std::optional<BufferState>(); });
  }

  [[gnu::noinline]] static uint32_t collect_pins(const BufferHeader& header) {
    uint32_t count = 0;
    for (ProcNumber number = 1; number < header.pin_slots.size(); ++number) {
      count += empty_slot(slot_of(header, number), header) ? 1 : 0;
    }
    return count;
  }
};

}  // namespace shmlab
