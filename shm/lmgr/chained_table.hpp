// A shared hash table whose chains are guarded by its user's partition locks.
#pragma once

#include "shm/locks/entry_lists.hpp"

namespace shmlab {

// An entry has a `key` and a `next`.
template <typename Entry>
class ChainedTable {
 public:
  using Key = decltype(std::declval<Entry>().key.get());

  // A bucket must lie in one partition, so there are at least as many.
  ChainedTable(Layout& layout, const EntryPlan& plan, uint32_t partition_count)
      : buckets_(layout.array<cpu::Plain<EntryId>>(
            std::string(plan.entries_name) + "Bucket",
            std::bit_ceil(std::max(plan.capacity, partition_count)))),
        entries_(layout, plan) {}

  Entry& operator[](EntryId entry) const { return entries_[entry]; }

  EntryId find(uint32_t hash, const Key& key) const { return link_to(hash, key).entry; }

  // Calls `fill` on a new entry, which holds whatever its last user left.
  template <typename Fill>
  EntryId find_or_add(Client& client, uint32_t hash, const Key& key, Fill fill) const {
    const Link link = link_to(hash, key);
    if (link.entry != no_entry) return link.entry;
    const EntryId entry = entries_.take(client, hash);
    entries_[entry].key.set(key);
    entries_[entry].next.set(no_entry);
    link.from->set(entry);
    fill(entry);
    return entry;
  }

  void remove(Client& client, uint32_t hash, const Key& key) const {
    const Link link = link_to(hash, key);
    ensure(link.entry != no_entry, "an entry is missing from the lock table");
    link.from->set(entries_[link.entry].next.get());
    entries_.give_back(client, hash, link.entry);
  }

  // The supervisor's.
  void initialise() const { entries_.initialise(); }
  int64_t entry_count() const { return entries_.taken_count(); }

 private:
  struct Link {
    cpu::Plain<EntryId>* from;
    EntryId entry;  // no_entry at the end of the chain.
  };

  Link link_to(uint32_t hash, const Key& key) const {
    // An estimate of the private work of a search in PostgreSQL's general table, which compares and
    // copies keys through pointers to functions.
    constexpr Nanoseconds search_ns = 25;
    cpu::account(search_ns);
    for (cpu::Plain<EntryId>* from = &buckets_[hash & (buckets_.size() - 1)];;) {
      const EntryId entry = from->get();
      if (entry == no_entry || entries_[entry].key.get() == key) return {from, entry};
      from = &entries_[entry].next;
    }
  }

  Array<cpu::Plain<EntryId>> buckets_;
  TableEntries<Entry> entries_;
};

}  // namespace shmlab
