// Each process's own slots for weak relation locks, and the counts that close them. A relation may
// use only one group of slots, so that a search stays short.
#pragma once

#include "shm/lmgr/tag.hpp"
#include "shm/locks/lwlock.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {

class FastPath {
 public:
  FastPath(Layout& layout, ProcNumber proc_count);

  LwLock lock_of(ProcNumber process) const { return lock_.of(procs_, process); }
  ProcNumber proc_count() const { return static_cast<ProcNumber>(procs_.size()); }
  uint32_t group_count() const { return group_count_; }
  uint32_t group_slots() const { return group_slots_; }
  uint32_t group_of(RelationId relation) const {
    return oid_of(relation) * 49157 & (group_count_ - 1);
  }

  // These need the process's lock.
  enum class Granted : uint8_t { no, in_new_slot, in_same_slot };
  Granted grant(ProcNumber process, RelationId relation, LockMode mode) const;
  // Clears those of `modes` that the process has in a slot, and returns them.
  LockModes take(ProcNumber process, RelationId relation, LockModes modes) const;
  cpu::Plain<bool>& has_virtual_xid(ProcNumber process) const {
    return procs_.get<cpu::Plain<bool>>(process, virtual_xid_offset_);
  }

  // Under the caller's own lock, which whoever raises a count then takes. Acquire: pairs with a
  // count's fall.
  bool is_closed(uint32_t hash) const { return strong_count(hash).load(cpu::acquire) != 0; }
  void count_strong_lock(Client& client, uint32_t hash, int change) const;

  bool at_rest() const;

 private:
  static constexpr uint32_t strong_count_size = 1024;
  struct StrongCounts {
    std::array<cpu::Atomic<uint32_t>, strong_count_size> counts;
    SHMLAB_FIELDS(counts)
  };

  struct Search {
    uint64_t bits;
    std::optional<uint32_t> own;
    std::optional<uint32_t> free;
  };

  static uint32_t oid_of(RelationId relation) { return 16384 + relation; }
  cpu::Atomic<uint32_t>& strong_count(uint32_t hash) const {
    return strong_.get<StrongCounts>(0, counts_offset_).counts[hash % strong_count_size];
  }
  cpu::Plain<uint64_t>& bits_of(ProcNumber process, uint32_t group) const {
    return slots_.get<cpu::Plain<uint64_t>>(process, bits_offset_ + group * sizeof(uint64_t));
  }
  cpu::Plain<RelationId>* relations_of(ProcNumber process, uint32_t group) const {
    return &slots_.get<cpu::Plain<RelationId>>(process, relations_offset_) + group * group_slots_;
  }
  Search search(ProcNumber process, RelationId relation) const;

  uint32_t group_slots_;
  uint32_t group_count_;
  LwLockField lock_;
  Records procs_;
  Records slots_;  // The same records, if there is one group.
  size_t virtual_xid_offset_ = 0;
  size_t bits_offset_ = 0;
  size_t relations_offset_ = 0;
  SpinLockField strong_lock_;
  Records strong_;
  size_t counts_offset_ = 0;
};

}  // namespace shmlab
