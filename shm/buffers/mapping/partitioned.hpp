// PostgreSQL's mapping table: chained buckets, each belonging to one of `partitions` LWLocks.
#pragma once

#include "shm/buffers/mapping/table.hpp"
#include "shm/buffers/settings.hpp"
#include "shm/locks/entry_lists.hpp"
#include "shm/locks/lwlock.hpp"

namespace shmlab {

struct MappingEntry {
  cpu::Plain<PageTag> tag;
  cpu::Plain<BufferId> buffer;
  cpu::Plain<EntryId> next;
  SHMLAB_FIELDS(tag, buffer, next)
};

class PartitionedMapping final : public MappingTable {
 public:
  static constexpr bool has_locks = true;

  explicit PartitionedMapping(Layout& layout)
      : MappingTable(2 * capacity(layout)),
        bucket_bits_(std::countr_zero(bucket_count())),
        locks_(layout, "BufferMapping", layout.strategies()[setting::partitions]),
        buckets_(layout.array<cpu::Plain<EntryId>>("MappingBucket", bucket_count())),
        entries_(layout, {"MappingEntry", "HashFreelist", capacity(layout),
                          layout.strategies()[setting::hash_freelists]}) {}

  // Any number of partitions, without a division.
  uint32_t partition_of(PageKey key) const {
    return static_cast<uint32_t>(uint64_t{bucket_of(key)} * locks_.size() >> bucket_bits_);
  }

  LwLock lock_of(uint32_t partition) const { return locks_[partition]; }

  BufferId find(Client& /*client*/, PageKey key) const {
    const EntryId entry = link_to(key).entry;
    return entry == no_entry ? no_buffer : entries_[entry].buffer.get();
  }

  BufferId insert(Client& client, PageKey key, BufferId buffer) const {
    const Link link = link_to(key);
    if (link.entry != no_entry) return entries_[link.entry].buffer.get();
    const EntryId entry = entries_.take(client, key.hash);
    entries_[entry].tag.set(key.tag);
    entries_[entry].buffer.set(buffer);
    entries_[entry].next.set(no_entry);
    link.from->set(entry);
    return no_buffer;
  }

  void erase(Client& client, PageKey key) const {
    const Link link = link_to(key);
    ensure(link.entry != no_entry, "a tagged buffer has no entry in the mapping table");
    link.from->set(entries_[link.entry].next.get());
    entries_.give_back(client, key.hash, link.entry);
  }

  const void* bucket_address(PageKey key) const { return &buckets_[bucket_of(key)]; }
  const void* first_entry_address(PageKey key) const { return &entries_[first_entry(key)]; }
  const void* likely_entry_address(PageKey key) const { return &likely_entry(key); }
  BufferId likely_buffer(PageKey key) const { return likely_entry(key).buffer.peek(); }

  void initialise() const override { entries_.initialise(); }

  void install(PageKey key, BufferId buffer) const override {
    const EntryId entry = entries_.take_fresh(key.hash);
    entries_[entry].tag.init(key.tag);
    entries_[entry].buffer.init(buffer);
    entries_[entry].next.init(buckets_[bucket_of(key)].peek());
    buckets_[bucket_of(key)].init(entry);
  }

  bool visit_bucket(uint32_t bucket, const EntryVisitor& visit) const override {
    EntryId entry = buckets_[bucket].peek();
    for (uint32_t length = 0; entry != no_entry; ++length) {
      if (!entries_.contains(entry) || length > bucket_count()) return false;
      visit(entries_[entry].tag.peek(), entries_[entry].buffer.peek());
      entry = entries_[entry].next.peek();
    }
    return true;
  }

  bool accounts_for(uint64_t entry_count) const override {
    return entries_.taken_count() == static_cast<int64_t>(entry_count);
  }

 private:
  struct Link {
    cpu::Plain<EntryId>* from;
    EntryId entry;  // no_entry at the end of the chain.
  };

  // `alloc` two-locks inserts before it deletes, at most once at a time in each partition.
  static uint32_t capacity(const Layout& layout) {
    return layout.strategies()[setting::buffers] + layout.strategies()[setting::partitions];
  }

  Link link_to(PageKey key) const {
    cpu::Plain<EntryId>* from = &buckets_[bucket_of(key)];
    while (true) {
      const EntryId entry = from->get();
      if (entry == no_entry || entries_[entry].tag.get() == key.tag) return {from, entry};
      from = &entries_[entry].next;
    }
  }

  EntryId first_entry(PageKey key) const { return buckets_[bucket_of(key)].peek(); }

  // The first of the chain or the second. A mask picks it, since a branch would often be
  // mispredicted.
  const MappingEntry& likely_entry(PageKey key) const {
    const EntryId first = first_entry(key);
    const EntryId passed = 0 - static_cast<EntryId>(entries_[first].tag.peek() != key.tag);
    return entries_[(first & ~passed) | (entries_[first].next.peek() & passed)];
  }

  int bucket_bits_;
  LwLocks locks_;
  Array<cpu::Plain<EntryId>> buckets_;
  TableEntries<MappingEntry> entries_;
};

}  // namespace shmlab
