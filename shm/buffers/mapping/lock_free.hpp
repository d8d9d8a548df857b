// A mapping table without locks, after Robert Haas's chash. Each bucket is a sorted list in Maged
// Michael's style (SPAA 2002): an entry is deleted by marking its link and then unlinking it.
//
// chash defers the reuse of entries with hazard pointers. Here every link carries a version
// instead, so a reader that stood on a reused entry notices, and starts again. That lets each
// buffer own two entries for good, and no list of unused ones is needed.
#pragma once

#include "shm/buffers/mapping/table.hpp"

namespace shmlab {

class LockFreeMapping final : public MappingTable {
 public:
  static constexpr bool has_locks = false;

  explicit LockFreeMapping(Layout& layout)
      : MappingTable(layout.strategies()[setting::buffers]),
        buckets_(layout.array<cpu::Atomic<Link>>("MappingBucket", bucket_count())),
        entries_(layout.array<Entry>("MappingEntry",
                                     first_entry_of(layout.strategies()[setting::buffers]))),
        cas_retries_(layout.catalog().cas_retries()) {}

  static uint32_t partition_of(PageKey /*key*/) { return 0; }

  BufferId find(Client& client, PageKey key) const {
    const Position position = search(client, key);
    return position.found ? owner_of(position.entry()) : no_buffer;
  }

  // Only the process that claimed `buffer` uses its entries, and one of the two is always unused.
  BufferId insert(Client& client, PageKey key, BufferId buffer) const {
    uint32_t index = first_entry_of(buffer);
    if (entries_[index].tag.load() != PageTag::none) ++index;
    Entry& entry = entries_[index];
    while (true) {
      Position position = search(client, key);
      if (position.found) {
        entry.tag.store(PageTag::none);
        return owner_of(position.entry());
      }
      entry.tag.store(key.tag, cpu::release);  // Release: see search().
      entry.next.store(relinked(entry.next.load(), position.entry()), cpu::release);  // Likewise.
      if (position.from->compare_exchange(position.link, relinked(position.link, index))) {
        return no_buffer;
      }
      client.count(cas_retries_);
    }
  }

  void erase(Client& client, PageKey key) const {
    while (true) {
      Position position = search(client, key);
      ensure(position.found, "a tagged buffer has no entry in the mapping table");
      Entry& entry = entries_[position.entry()];
      const uint32_t successor = entry_of(position.onward);
      if (!entry.next.compare_exchange(position.onward,
                                       relinked(position.onward, successor) | deleted)) {
        client.count(cas_retries_);
        continue;
      }
      if (!unlink(position, successor)) search(client, key);  // Which unlinks what it passes.
      entry.tag.store(PageTag::none, cpu::release);           // Release: see search().
      return;
    }
  }

  const void* bucket_address(PageKey key) const { return &buckets_[bucket_of(key)]; }
  const void* first_entry_address(PageKey key) const { return &entries_[first_in_bucket(key)]; }
  const void* likely_entry_address(PageKey key) const { return first_entry_address(key); }
  BufferId likely_buffer(PageKey key) const { return owner_of(std::max(first_in_bucket(key), 1U)); }

  void install(PageKey key, BufferId buffer) const override {
    cpu::Atomic<Link>* from = &buckets_[bucket_of(key)];
    while (from->peek() != end && entries_[entry_of(from->peek())].tag.peek() < key.tag) {
      from = &entries_[entry_of(from->peek())].next;
    }
    entries_[first_entry_of(buffer)].tag.init(key.tag);
    entries_[first_entry_of(buffer)].next.init(from->peek());
    from->init(first_entry_of(buffer));
  }

  bool visit_bucket(uint32_t bucket, const EntryVisitor& visit) const override {
    PageTag last = PageTag::none;
    for (Link link = buckets_[bucket].peek(); (link & deleted) == 0;) {
      const uint32_t index = entry_of(link);
      if (index == end) return true;
      if (index >= entries_.size() || entries_[index].tag.peek() <= last) return false;
      last = entries_[index].tag.peek();
      visit(last, owner_of(index));
      link = entries_[index].next.peek();
    }
    return false;
  }

 private:
  using Link = uint64_t;  // A version, the `deleted` mark of the entry that holds it, and an entry.
  static constexpr uint32_t end = 0;
  static constexpr Link deleted = Link{1} << 32;
  static constexpr Link one_version = deleted << 1;

  struct Entry {
    cpu::Atomic<PageTag> tag;  // none while unused.
    cpu::Atomic<Link> next;
    SHMLAB_FIELDS(tag, next)
    SHMLAB_BITS(next, {"entry", deleted - 1}, {"deleted", deleted}, {"version", ~(one_version - 1)})
  };

  // The first entry that does not sort before the key.
  struct Position {
    cpu::Atomic<Link>* from;
    Link link;        // What `from` held.
    Link onward = 0;  // What the entry's own link held.
    bool found = false;

    uint32_t entry() const { return entry_of(link); }
  };

  static uint32_t entry_of(Link link) { return static_cast<uint32_t>(link); }
  static Link relinked(Link old, uint32_t entry) {
    return (old & ~(one_version - 1)) + one_version + entry;
  }
  static uint32_t first_entry_of(BufferId buffer) { return 1 + 2 * buffer; }
  static BufferId owner_of(uint32_t entry) { return (entry - 1) / 2; }
  uint32_t first_in_bucket(PageKey key) const { return entry_of(buckets_[bucket_of(key)].peek()); }

  static bool unlink(Position& position, uint32_t successor) {
    const Link bypass = relinked(position.link, successor);
    if (!position.from->compare_exchange(position.link, bypass)) return false;
    position.link = bypass;
    return true;
  }

  // An entry's fields count only if the link that led to it is unchanged afterwards. Whoever reads
  // a value stored for its reuse also sees the unlinking that came before, hence those releases.
  Position search(Client& client, PageKey key) const {
    cpu::Atomic<Link>& bucket = buckets_[bucket_of(key)];
    Position position = {&bucket, bucket.load()};
    while (position.entry() != end) {
      Entry& entry = entries_[position.entry()];
      position.onward = entry.next.load();
      const PageTag tag = entry.tag.load();
      const bool live = (position.onward & deleted) == 0;
      if (position.from->load() != position.link ||
          (!live && !unlink(position, entry_of(position.onward)))) {
        client.count(cas_retries_);
        position = {&bucket, bucket.load()};
      } else if (live && tag >= key.tag) {
        position.found = tag == key.tag;
        break;
      } else if (live) {
        position = {&entry.next, position.onward};
      }
    }
    return position;
  }

  Array<cpu::Atomic<Link>> buckets_;
  Array<Entry> entries_;
  CounterId cas_retries_;
};

}  // namespace shmlab
