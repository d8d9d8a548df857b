// The unused entries of the partitioned table. They are shared by all partitions, so every insert
// and delete takes one of these spinlocks as well: one up to PostgreSQL 9.5, and 32 since.
#pragma once

#include "shm/buffers/page.hpp"
#include "shm/buffers/settings.hpp"
#include "shm/locks/spinlock.hpp"

namespace shmlab {

using EntryId = uint32_t;
constexpr EntryId no_entry = 0;

// Guarded by the partition whose chain it is on, or else by the spinlock of its list.
struct MappingEntry {
  cpu::Plain<PageTag> tag;
  cpu::Plain<BufferId> buffer;
  cpu::Plain<EntryId> next;
  SHMLAB_FIELDS(tag, buffer, next)
};

class EntryLists {
 public:
  EntryLists(Layout& layout, uint32_t capacity);

  MappingEntry& operator[](EntryId entry) const { return entries_[entry]; }
  bool contains(EntryId entry) const { return entry < entries_.size(); }

  EntryId take(Client& client, uint32_t hash) const;
  void give_back(Client& client, uint32_t hash, EntryId entry) const;

  // The supervisor's.
  void initialise() const;
  EntryId take_fresh(uint32_t hash) const;
  int64_t taken_count() const;

 private:
  struct List {
    cpu::Plain<EntryId> first;
    cpu::Plain<EntryId> fresh;  // Entries from here to the end of its share were never used.
    cpu::Plain<int64_t> taken_count;
    SHMLAB_FIELDS(first, fresh, taken_count)
  };

  uint32_t count() const { return static_cast<uint32_t>(lists_.size()); }
  EntryId share_start(uint32_t index) const { return 1 + index * share_; }

  uint32_t share_;
  Array<MappingEntry> entries_;
  Records lists_;
  SpinLockField lock_;
};

}  // namespace shmlab
