#include "shm/lmgr/fast_path.hpp"

#include "shm/lmgr/settings.hpp"

namespace shmlab {
namespace {

constexpr uint32_t group_slots_max = 16;

constexpr uint32_t shift_of(uint32_t slot) { return slot * weak_mode_count; }
constexpr LockModes modes_in(uint64_t bits, uint32_t slot) {
  return bits >> shift_of(slot) & ((1U << weak_mode_count) - 1);
}

}  // namespace

FastPath::FastPath(Layout& layout, ProcNumber proc_count)
    : group_slots_(std::min(layout.strategies()[setting::fast_path_slots], group_slots_max)),
      group_count_(std::max(layout.strategies()[setting::fast_path_slots] / group_slots_max, 1U)) {
  // One group lies beside the lock, as up to PostgreSQL 17. More lie apart, process after process
  // and unpadded, as in 18.
  Shape proc;
  Shape apart;
  Shape& slots = group_count_ == 1 ? proc : apart;
  lock_ = LwLockField(layout, proc, "lock", "LockFastPath");
  bits_offset_ = slots.append("bits", {group_count_ * sizeof(uint64_t), alignof(uint64_t)});
  relations_offset_ = slots.append(
      "relations", {sizeof(RelationId) * group_count_ * group_slots_, alignof(RelationId)});
  virtual_xid_offset_ = proc.append("virtual_xid", Shape::of<cpu::Plain<bool>>());
  procs_ = layout.records("LockFastPath", proc.pad_to(cpu::apart_bytes), proc_count);
  slots_ = group_count_ == 1 ? procs_ : layout.records("FastPathSlots", apart, proc_count);

  Shape strong;
  strong_lock_ = SpinLockField(layout, strong, "lock", "StrongLockCounts");
  counts_offset_ = strong.append("", Shape::of<StrongCounts>());
  strong_ = layout.records("StrongLockCounts", strong, 1);
}

// The engine is told of the group as a whole, which is much quicker to simulate than each slot.
FastPath::Search FastPath::search(ProcNumber process, RelationId relation) const {
  const uint32_t group = group_of(relation);
  const cpu::Plain<RelationId>* const relations = relations_of(process, group);
  Search found = {bits_of(process, group).get()};
  if (found.bits != 0) cpu::touch(relations, group_slots_ * sizeof(RelationId), cpu::Access::read);
  for (uint32_t slot = 0; slot < group_slots_ && !found.own; ++slot) {
    if (modes_in(found.bits, slot) == 0) {
      found.free = slot;
    } else if (relations[slot].peek() == relation) {
      found.own = slot;
    }
  }
  return found;
}

FastPath::Granted FastPath::grant(ProcNumber process, RelationId relation, LockMode mode) const {
  const uint32_t group = group_of(relation);
  const Search found = search(process, relation);
  if (!found.own && !found.free) return Granted::no;
  const uint32_t slot = found.own ? *found.own : *found.free;
  if (!found.own) relations_of(process, group)[slot].set(relation);
  bits_of(process, group).set(found.bits | uint64_t{only(mode)} << shift_of(slot));
  return found.own ? Granted::in_same_slot : Granted::in_new_slot;
}

LockModes FastPath::take(ProcNumber process, RelationId relation, LockModes modes) const {
  const Search found = search(process, relation);
  if (!found.own) return 0;
  const LockModes taken = modes_in(found.bits, *found.own) & modes;
  bits_of(process, group_of(relation)).set(found.bits & ~(uint64_t{taken} << shift_of(*found.own)));
  return taken;
}

void FastPath::count_strong_lock(Client& client, uint32_t hash, int change) const {
  cpu::Atomic<uint32_t>& count = strong_count(hash);
  strong_lock_.of(strong_).acquire(client);
  // Release: whoever sees a count fall may take the fast path, and must then see what was done
  // under the strong lock. Relaxed, the load: under the spinlock.
  count.store(count.load(cpu::relaxed) + change, cpu::release);
  strong_lock_.of(strong_).release(client);
}

bool FastPath::at_rest() const {
  for (ProcNumber process = 0; process < proc_count(); ++process) {
    if (has_virtual_xid(process).peek()) return false;
    for (uint32_t group = 0; group < group_count_; ++group) {
      if (bits_of(process, group).peek() != 0) return false;
    }
  }
  for (uint32_t hash = 0; hash < strong_count_size; ++hash) {
    if (strong_count(hash).peek() != 0) return false;
  }
  return true;
}

}  // namespace shmlab
