// The records of the shared lock table. The lock of the object's partition guards every field,
// unless it says otherwise. Sizes are PostgreSQL's, so that as many lines are touched.
#pragma once

#include "shm/lmgr/tag.hpp"
#include "shm/locks/entry_lists.hpp"
#include "shm/locks/proc_list.hpp"

namespace shmlab {

struct ListLink {
  cpu::Plain<uint32_t> next;
  cpu::Plain<uint32_t> previous;
  SHMLAB_FIELDS(next, previous)
};

// For a ProcList through one of the links in an array's records.
template <typename Record, ListLink Record::*link>
struct LinksIn {
  Record* records;

  cpu::Plain<uint32_t>& next(uint32_t index) const { return (records[index].*link).next; }
  cpu::Plain<uint32_t>& previous(uint32_t index) const { return (records[index].*link).previous; }
  void place(uint32_t index, uint32_t before, uint32_t after) const {
    previous(index).set(before);
    next(index).set(after);
  }
};

// PROCLOCK: what one process has of one object.
struct Holder {
  struct Key {
    EntryId object;
    ProcNumber process;
    bool operator==(const Key&) const = default;
  };

  alignas(16) cpu::Plain<EntryId> next;
  alignas(16) cpu::Plain<Key> key;
  alignas(16) cpu::Plain<LockModes> held;
  cpu::Plain<LockModes> to_release;  // Its process's own, and needs no lock.
  alignas(16) ListLink of_object;
  alignas(16) ListLink of_process;
  SHMLAB_FIELDS(next, key, held, to_release, of_object, of_process)
};
static_assert(sizeof(Holder) == 80);

// A process's place in a wait queue.
struct alignas(cpu::line_bytes) Waiter {
  ListLink queue;
  cpu::Plain<EntryId> holder;
  cpu::Plain<LockMode> mode;
  cpu::Plain<LockModes> held;  // Of the same object.
  cpu::Atomic<bool> waiting;
  SHMLAB_FIELDS(queue, holder, mode, held, waiting)
};

using ObjectLinks = LinksIn<Holder, &Holder::of_object>;
using ProcessLinks = LinksIn<Holder, &Holder::of_process>;
using QueueLinks = LinksIn<Waiter, &Waiter::queue>;

struct ModeCounts {
  std::array<cpu::Plain<uint32_t>, lock_mode_count> of_mode;
  alignas(8) cpu::Plain<uint32_t> total;
  SHMLAB_FIELDS(of_mode, total)

  // Both return the mode's new count.
  uint32_t raise(LockMode mode) { return add(mode, 1); }
  uint32_t lower(LockMode mode) { return add(mode, UINT32_MAX); }
  uint32_t count(LockMode mode) const { return of_mode[index_of(mode)].get(); }

 private:
  uint32_t add(LockMode mode, uint32_t amount) {
    total.set(total.get() + amount);
    const uint32_t changed = count(mode) + amount;
    of_mode[index_of(mode)].set(changed);
    return changed;
  }
};

// LOCK: an object that somebody holds or wants.
struct LockObject {
  alignas(16) cpu::Plain<EntryId> next;
  alignas(16) cpu::Plain<LockTag> key;
  cpu::Plain<LockModes> granted_modes;
  cpu::Plain<LockModes> awaited_modes;
  alignas(16) ProcList<ObjectLinks> holders;
  alignas(16) ProcList<QueueLinks> queue;
  alignas(16) ModeCounts requested;
  alignas(16) ModeCounts granted;
  SHMLAB_FIELDS(next, key, granted_modes, awaited_modes, holders, queue, requested, granted)
};
static_assert(sizeof(LockObject) == 176);

}  // namespace shmlab
