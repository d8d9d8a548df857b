// A listener's entry in the queue's control data, and what the `slots` strategies work on.
#pragma once

#include <functional>

#include "shm/notify/entry.hpp"

namespace shmlab::notify {

using SlotNumber = uint32_t;  // From 1, so that zeroed memory is an empty list.
constexpr SlotNumber no_slot = 0;

// Packed side by side, as in PostgreSQL. Rule 2 guards it.
struct Slot {
  cpu::Plain<ProcNumber> owner;  // no_proc while it is free.
  cpu::Plain<DatabaseId> database;
  cpu::Plain<Position> position;
  cpu::Plain<SlotNumber> next;      // Only with `slots list`.
  cpu::Plain<bool> wakeup_pending;  // A strategy has had it woken, and it has yet to look.
  cpu::Plain<bool> advancing;       // It is reading, and will store a position when it has done.
  SHMLAB_FIELDS(owner, database, position, next, wakeup_pending, advancing)
};

struct SlotIndex {
  cpu::Plain<uint32_t> listener_count;
  cpu::Plain<SlotNumber> first;  // Only with `slots list`.
  cpu::Plain<SlotNumber> last;   // Only with `slots dense`.
  SHMLAB_FIELDS(listener_count, first, last)
};

// Is shown each listener in turn, and returns false to end the scan.
using SlotVisitor = std::function<bool(Slot&)>;

struct SlotArray {
  SlotIndex* index;
  Array<Slot> slots;

  Slot& operator[](SlotNumber number) const { return slots[number - 1]; }
  SlotNumber size() const { return static_cast<SlotNumber>(slots.size()); }

  // Looks at every slot up to `last`, used or not. Returns the number looked at.
  uint32_t scan_up_to(SlotNumber last, const SlotVisitor& visit) const {
    for (SlotNumber number = 1; number <= last; ++number) {
      // An engine is told of a stretch of free slots as one read, so that it need not step through
      // thousands. Nobody writes to a free slot while a scan is allowed.
      const SlotNumber first_free = number;
      while (number <= last && (*this)[number].owner.peek() == no_proc) ++number;
      if (const uint32_t free_count = number - first_free; free_count > 0) {
        cpu::touch(&(*this)[first_free], free_count * sizeof(Slot), cpu::Access::read);
        cpu::account(free_count / free_slots_per_ns);
      }
      if (number <= last && !visit((*this)[number])) return number;
    }
    return last;
  }

 private:
  static constexpr uint32_t free_slots_per_ns = 3;  // The loop above takes a cycle a slot.
};

}  // namespace shmlab::notify
