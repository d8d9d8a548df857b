// The buffer descriptors, and all that can be done to their headers under any `header` strategy.
#pragma once

#include "shm/buffers/header/content_lock.hpp"
#include "shm/buffers/lock_order.hpp"
#include "shm/buffers/settings.hpp"
#include "shm/core/part.hpp"
#include "shm/locks/condition_variable.hpp"
#include "shm/locks/lwlock.hpp"
#include "shm/registry/header.hpp"

namespace shmlab {

struct BufferDesc {
  static constexpr BufferId not_listed = no_buffer - 1;

  cpu::Atomic<PageTag> tag;  // Changed under the header lock, by the holder of the only pin.
  // These two stand in for the page's 8 kB, which only the hints workload needs.
  cpu::Plain<PageTag> contents;
  cpu::Plain<uint32_t> unwritten_changes;

 private:
  friend class Descriptors;
  cpu::Atomic<BufferState> state;  // Unused if the strategy has a combined one.

 public:
  cpu::Atomic<BufferId> free_next;    // The freelist's; no_buffer at its end.
  cpu::Plain<ProcNumber> pin_waiter;  // Guarded by the header lock.
  SHMLAB_FIELDS(tag, contents, unwritten_changes, state, free_next, pin_waiter)
  void describe_bits(Shape& shape) const { shape.name_bits(this, &state, buffer_state_bits()); }
};

// What one tick of the clock did to a buffer.
struct Examined {
  enum class Outcome : uint8_t { pinned, aged, claimed };
  Outcome outcome;
  BufferState state;
};

class Descriptors {
  template <typename Operation>
  [[gnu::always_inline]] decltype(auto) with_header(Client& client, BufferId buffer,
                                                    Operation operation) const {
    // Built in each case apart, so that it stays in registers unless that strategy passes it on.
    return HeaderRegistry::visit(
        strategy_, [&]<typename S>(std::type_identity<S>) __attribute__((always_inline)) {
          return operation(S{}, BufferHeader{client, (*this)[buffer].state, header_lock(buffer),
                                             cas_retries_, pin_slots_});
        });
  }

 public:
  Descriptors(Layout& layout, ProcNumber proc_count);

  uint32_t size() const { return static_cast<uint32_t>(records_.size()); }
  BufferDesc& operator[](BufferId buffer) const { return records_.get<BufferDesc>(buffer); }
  ContentLock content_lock(BufferId buffer) const {
    return {content_records_.at(buffer) + content_offset_, LockId(content_event_, buffer),
            is_combined_};
  }
  ConditionVariable io_condition(BufferId buffer) const { return io_done_.of(records_, buffer); }

  // The page in the buffer whose descriptor or content lock lies there, if there is one.
  std::optional<PageTag> page_at(const Place& place) const;

  // Relaxed: the caller holds a pin or the header lock, or will confirm the tag under one.
  PageTag tag(BufferId buffer) const { return (*this)[buffer].tag.load(cpu::relaxed); }
  // Without the lock. The `locked` bit may be set.
  BufferState read_state(BufferId buffer, cpu::Order order = cpu::seq_cst) const {
    return is_combined_ ? static_cast<BufferState>(combined(buffer).load(order))
                        : (*this)[buffer].state.load(order);
  }
  // Outside the schedule.
  BufferState peek_state(BufferId buffer) const {
    return is_combined_ ? static_cast<BufferState>(combined(buffer).peek())
                        : (*this)[buffer].state.peek();
  }
  // For those who cannot afford a call. Null unless the strategy's lock is a bit of this word,
  // which a store releases.
  cpu::Atomic<BufferState>* bare_state(BufferId buffer) const {
    return header_lock_offset_ == 0 ? &(*this)[buffer].state : nullptr;
  }

  // Returns the state, without the `locked` bit; unlock() stores the new one.
  [[gnu::always_inline]] BufferState lock(Client& client, BufferId buffer) const {
    ensure_no_spinlock_held(client);
    return with_header(client, buffer, [](auto s, const BufferHeader& h) { return s.lock(h); });
  }
  [[gnu::always_inline]] void unlock(Client& client, BufferId buffer, BufferState state) const {
    with_header(client, buffer, [=](auto s, const BufferHeader& h) { s.unlock(h, state); });
  }
  // One atomic change of flags, as a CAS loop or under the spinlock. `change` maps a state to a new
  // one, or to std::nullopt to leave it, and may be called again. Returns the state that it last
  // saw.
  template <typename Change>
  BufferState update(Client& client, BufferId buffer, Change change) const {
    return with_header(client, buffer,
                       [&](auto s, const BufferHeader& h) { return s.update(h, change); });
  }

  // These change the shared count only; BufferUser keeps the private one. Both return the old
  // state.
  [[gnu::always_inline]] BufferState pin(Client& client, BufferId buffer,
                                         uint32_t usage_limit) const {
    return with_header(client, buffer,
                       [=](auto s, const BufferHeader& h) { return s.pin(h, usage_limit); });
  }
  [[gnu::always_inline]] BufferState unpin(Client& client, BufferId buffer) const {
    return with_header(client, buffer, [](auto s, const BufferHeader& h) { return s.unpin(h); });
  }
  // With the header locked, in `state`.
  uint32_t pin_count(Client& client, BufferId buffer, BufferState state) const {
    return with_header(client, buffer,
                       [=](auto s, const BufferHeader& h) { return s.pin_count(h, state); });
  }
  void pin_and_unlock(Client& client, BufferId buffer, BufferState state) const {
    with_header(client, buffer, [=](auto s, const BufferHeader& h) { s.pin_and_unlock(h, state); });
  }
  // Unpins, and wakes a cleanup-lock waiter whose pin is now the only one.
  [[gnu::always_inline]] void unpin_and_wake(Client& client, BufferId buffer) const {
    if ((unpin(client, buffer) & buffer_state::pin_count_waiter) != 0) [[unlikely]] {
      wake_pin_waiter(client, buffer);
    }
  }

  // Pins an unpinned buffer whose usage count is at most `usage_limit`, and returns its state.
  std::optional<BufferState> claim(Client& client, BufferId buffer, uint32_t usage_limit) const;
  // One tick, under the header lock or without it. A claimed buffer is pinned.
  [[gnu::always_inline]] Examined examine(Client& client, BufferId buffer) const {
    ensure_no_spinlock_held(client);
    return with_header(
        client, buffer, [](auto s, const BufferHeader& h) __attribute__((always_inline))->Examined {
          const BufferState state = s.lock(h);
          if (s.pin_count(h, state) != 0) {
            s.unlock(h, state);
            return {Examined::Outcome::pinned, state};
          }
          if (usage_count(state) > 0) {
            s.unlock(h, state - buffer_state::one_usage);
            return {Examined::Outcome::aged, state};
          }
          s.pin_and_unlock(h, state);
          return {Examined::Outcome::claimed, state};
        });
  }
  Examined examine_unlocked(Client& client, BufferId buffer) const;
  bool all_pinned(Client& client) const;

  // The supervisor's.
  void install(BufferId buffer, const Resident& resident) const;
  void set_state_at_rest(BufferId buffer, BufferState state) const;
  void check_at_rest(Violations& violations) const;

  // Of the buffers that hold a page, right now.
  struct Census {
    uint32_t used = 0;
    uint32_t dirty = 0;
    uint32_t pinned = 0;
    std::array<uint32_t, usage_count_max + 1> by_usage = {};
  };
  Census census() const;

 private:
  SpinLock header_lock(BufferId buffer) const {
    return {records_.at(buffer) + header_lock_offset_, LockId(header_event_, buffer)};
  }
  cpu::Atomic<uint64_t>& combined(BufferId buffer) const {
    return records_.get<CombinedState>(buffer, header_lock_offset_).state;
  }
  void wake_pin_waiter(Client& client, BufferId buffer) const;

  Records records_;
  Records content_records_;        // The same records, if the header strategy embeds the lock.
  size_t header_lock_offset_ = 0;  // Of its spinlock or its CombinedState, if it has either.
  size_t content_offset_ = 0;
  bool is_combined_ = false;
  ConditionVariableField io_done_;
  Array<PinSlots> pin_slots_;
  EventId header_event_;
  EventId content_event_;
  CounterId cas_retries_;
  uint8_t strategy_;
};

}  // namespace shmlab
