// The shared lock table: who holds which object in which modes, and who waits. Unlike an LWLock, a
// lock is handed to its waiters.
#pragma once

#include "shm/lmgr/chained_table.hpp"
#include "shm/lmgr/entries.hpp"
#include "shm/locks/lwlock.hpp"

namespace shmlab {

class LockTable {
 public:
  // A tag with its hash.
  struct Name {
    explicit Name(const LockTag& locked) : tag(locked), hash(tag.hash()) {}
    LockTag tag;
    uint32_t hash;
  };

  LockTable(Layout& layout, ProcNumber proc_count);

  // Waits if need be, charging `event`. Returns the process's Holder.
  EntryId acquire(Client& client, const Name& name, LockMode mode, LockId event) const;
  // Enters locks that `owner` has so far kept to itself.
  void enter_for(Client& client, ProcNumber owner, const Name& name, LockModes modes) const;
  // `holder` may be no_entry, for a lock that another process has entered.
  void release(Client& client, const Name& name, LockMode mode, EntryId holder) const;

  // At the end of a transaction, marks are released with one hold of each partition's lock.
  void mark_for_release(EntryId holder, LockMode mode) const;
  void release_marked(Client& client) const;

  // The supervisor's.
  void initialise() const;
  int64_t object_count() const { return objects_.entry_count(); }
  int64_t holder_count() const { return holders_.entry_count(); }

 private:
  uint32_t partition_of(uint32_t hash) const { return hash & (partitions_.size() - 1); }
  // Keeps the bits that choose the partition, so that one lock covers both tables.
  uint32_t holder_hash(uint32_t hash, ProcNumber process) const {
    return hash ^ process * partitions_.size();
  }
  ProcList<ProcessLinks>& holders_of(ProcNumber process, uint32_t partition) const {
    return process_lists_.get<ProcList<ProcessLinks>>(process, partition * process_list_bytes);
  }
  LockObject& object_of(EntryId holder) const {
    return objects_[holders_[holder].key.get().object];
  }

  // These need the partition's lock.
  EntryId request(Client& client, ProcNumber process, const Name& name, LockMode mode) const;
  static bool is_blocked(const LockObject& object, const Holder& holder, LockMode mode);
  static void grant(LockObject& object, Holder& holder, LockMode mode);
  bool join_queue(const Client& client, LockObject& object, EntryId holder, LockMode mode) const;
  void give_up(Client& client, uint32_t hash, EntryId holder, LockModes modes) const;
  void wake_waiters(Client& client, LockObject& object) const;
  void audit(const Client& client, const LockObject& object) const;

  static constexpr size_t process_list_bytes = 16;

  bool retakes_;
  LwLocks partitions_;
  ChainedTable<LockObject> objects_;
  ChainedTable<Holder> holders_;
  Array<Waiter> waiters_;
  Records process_lists_;  // For each process, a list for each partition.
};

}  // namespace shmlab
