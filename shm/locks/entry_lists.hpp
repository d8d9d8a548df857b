// The unused entries of a partitioned hash table. They are shared by all partitions, so every
// insert and delete takes one of these spinlocks as well: one up to PostgreSQL 9.5, and 32 since.
#pragma once

#include "shm/locks/spinlock.hpp"

namespace shmlab {

using EntryId = uint32_t;
constexpr EntryId no_entry = 0;

struct EntryPlan {
  std::string_view entries_name;
  std::string_view lists_name;  // Also that of their spinlocks.
  uint32_t capacity;
  uint32_t list_count;
  Paging paging = Paging::dense;
};

class EntryLists {
 public:
  bool contains(EntryId entry) const { return entry < entries_.size(); }

  EntryId take(Client& client, uint32_t hash) const;
  void give_back(Client& client, uint32_t hash, EntryId entry) const;

  // The supervisor's.
  void initialise() const;
  EntryId take_fresh(uint32_t hash) const;
  int64_t taken_count() const;

 protected:
  EntryLists(Layout& layout, const EntryPlan& plan, Shape entry, size_t next_offset);
  uintptr_t start() const { return entries_.start(); }

 private:
  struct List {
    cpu::Plain<EntryId> first;
    cpu::Plain<EntryId> fresh;  // Entries from here to the end of its share were never used.
    cpu::Plain<int64_t> taken_count;
    SHMLAB_FIELDS(first, fresh, taken_count)
  };

  uint32_t count() const { return static_cast<uint32_t>(lists_.size()); }
  EntryId share_start(uint32_t index) const { return 1 + index * share_; }
  cpu::Plain<EntryId>& next_of(EntryId entry) const {
    return entries_.get<cpu::Plain<EntryId>>(entry, next_offset_);
  }

  uint32_t share_;
  size_t next_offset_;
  Records entries_;
  Records lists_;
  SpinLockField lock_;
};

// An entry has a link named `next`. It is guarded by the partition whose chain it is on, or else by
// the spinlock of its list.
template <typename Entry>
class TableEntries : public EntryLists {
 public:
  TableEntries(Layout& layout, const EntryPlan& plan)
      : EntryLists(layout, plan, Shape::of<Entry>(), offsetof(Entry, next)) {}

  Entry& operator[](EntryId entry) const { return reinterpret_cast<Entry*>(start())[entry]; }
};

}  // namespace shmlab
