// Where the readers of `distributed` locks say that they are inside. Each process has a few slots,
// and a lock's id picks one. A reader subscribes a slot to a lock once, with a full fence. From
// then on it enters by marking the slot and checking that it is still subscribed: plain accesses to
// a line of its own. A writer cancels the subscriptions, and must then learn who is inside,
// although a mark may still be in a reader's store buffer:
//   1. A process that has not subscribed is out: it would see the writer as it subscribes.
//   2. A busy reader soon finds its subscription cancelled, and answers by clearing the slot.
//   3. If some subscriber stays silent, one heavy fence makes all marks visible.
#pragma once

#include "shm/locks/doorbell.hpp"

namespace shmlab {

struct ReaderSlot {
  // The lock's address as the owner maps it, never followed; or an odd value once cancelled.
  cpu::Atomic<uint64_t> subscription;
  cpu::Atomic<uint32_t> identity;  // The lock's, the same for all processes; 0 when cleared.
  cpu::Atomic<uint32_t> inside;
};

struct ReaderArea {
  static constexpr size_t slot_count = 64;

  std::array<ReaderSlot, slot_count> slots;
  Doorbell slot_cleared;
  cpu::Atomic<ProcNumber> last_subscriber;  // These two are used in the supervisor's area only.
  cpu::Atomic<uint32_t> last_identity;
  alignas(cpu::line_bytes) cpu::Observed<uint32_t> unbiased_reads;  // Private to the owner.
  SHMLAB_FIELDS(slots, slot_cleared, last_subscriber, last_identity)

  static ReaderArea& own(const Client& client) {
    return *reinterpret_cast<ReaderArea*>(client.lwlock_area);
  }
  static ReaderArea& of(const Client& client, ProcNumber number) {
    return client.procs().lwlock_areas.get<ReaderArea>(number);
  }
  ReaderSlot& slot_for(LockId id) { return slots[(id.index() + id.event()) % slot_count]; }
};

// The reader's side of one lock's slot. Its loads are relaxed: the slot is its own, except that a
// writer may cancel the subscription, and the fences deal with that.
class OwnSlot {
 public:
  OwnSlot(const Client& client, LockId id, const void* lock)
      : area_(ReaderArea::own(client)),
        slot_(area_.slot_for(id)),
        address_(reinterpret_cast<uintptr_t>(lock)) {}

  bool subscribed() const { return slot_.subscription.load(cpu::relaxed) == address_; }
  bool occupied() const { return slot_.inside.load(cpu::relaxed) != 0; }
  bool is_for(uint32_t identity) const { return slot_.identity.load(cpu::relaxed) == identity; }

  // Enters or leaves. Gives false if a writer has come, and the slot must now be cleared.
  [[gnu::always_inline]] bool mark(bool inside) const {
    // Release: our reads come before the writes of whoever sees that we have left.
    slot_.inside.store(inside ? 1 : 0, cpu::release);
    cpu::light_fence();  // Pairs with the heavy one in Eviction::cancel_subscriptions().
    return subscribed();
  }

  // Also enters. The caller must then check that the lock is still biased.
  void subscribe(const Client& client, uint32_t identity) const {
    cpu::Atomic<ProcNumber>& last = ReaderArea::of(client, no_proc).last_subscriber;
    for (ProcNumber known = last.load(); known < client.number();) {
      if (last.compare_exchange(known, client.number())) break;
    }
    // Release: a writer of the slot's last lock may take either as proof that we have left.
    slot_.identity.store(identity, cpu::release);
    slot_.subscription.store(address_, cpu::release);
    slot_.inside.store(1, cpu::relaxed);  // Relaxed: the fence orders it.
    cpu::fence();
  }

  void clear() const {
    slot_.subscription.store(0, cpu::release);  // Release: as in mark().
    slot_.inside.store(0, cpu::release);        // Release: likewise.
    slot_.identity.store(0);
    area_.slot_cleared.ring_for_sleepers();
  }

 private:
  ReaderArea& area_;
  ReaderSlot& slot_;
  uint64_t address_;
};

// The writer's side. Construct it after closing the lock to new subscribers.
class Eviction {
 public:
  Eviction(Client& client, LockId id, uint32_t identity)
      : client_(client),
        id_(id.in(Mode::exclusive)),
        identity_(identity),
        last_(ReaderArea::of(client, no_proc).last_subscriber.load()),
        first_(last_ + 1) {}

  // Returns whether it took a heavy fence. `stamp` tells its own cancellations from older ones.
  bool cancel_subscriptions(uint32_t stamp) {
    constexpr ProcNumber look_ahead = 8;
    const uint64_t cancelled = uint64_t{identity_} << 32 | stamp << 1 | 1;
    ProcNumber first_fresh = last_ + 1;
    for (ProcNumber number = last_; number > 0; --number) {
      if (number > look_ahead) cpu::prefetch(&slot_of(number - look_ahead));
      ReaderSlot& slot = slot_of(number);
      if (slot.identity.load() != identity_) continue;
      first_ = number;
      const uint64_t found = slot.subscription.load();
      if (found >> 32 == identity_ && (found & 1) != 0) continue;  // An earlier writer fenced it.
      slot.subscription.store(cancelled, cpu::relaxed);            // Relaxed: answered, or fenced.
      first_fresh = number;
    }
    for (ProcNumber number = first_fresh; number <= last_; ++number) {
      const ReaderSlot& slot = slot_of(number);
      if (slot.subscription.load() != cancelled || answers(slot)) continue;
      cpu::heavy_fence();
      return true;
    }
    return false;
  }

  // Gives false if a reader is inside and we may not wait for it.
  bool await_readers(bool may_wait, Nanoseconds spin_time) const {
    for (ProcNumber number = first_; number <= last_; ++number) {
      const ReaderSlot& slot = slot_of(number);
      const auto gone = [&] {
        return slot.identity.load() != identity_ || slot.inside.load() == 0;
      };
      if (gone()) continue;
      if (!may_wait) return false;
      const Wait wait(client_, id_);
      spin_briefly(
          wait, slot.inside, [](uint32_t inside) { return inside == 0; }, spin_time);
      ReaderArea::of(client_, number).slot_cleared.sleep_until(wait, gone);
    }
    return true;
  }

 private:
  static constexpr Nanoseconds answer_time = microsecond;  // A fifth of a heavy fence.

  ReaderSlot& slot_of(ProcNumber number) const {
    return ReaderArea::of(client_, number).slot_for(id_);
  }

  bool answers(const ReaderSlot& slot) const {
    const auto cleared = [this](uint32_t identity) { return identity != identity_; };
    if (cleared(slot.identity.load())) return true;
    spin_briefly(Wait(client_, id_), slot.identity, cleared, answer_time);
    return cleared(slot.identity.load());
  }

  Client& client_;
  LockId id_;
  uint32_t identity_;
  ProcNumber last_;
  ProcNumber first_;  // The lowest subscriber found.
};

}  // namespace shmlab
