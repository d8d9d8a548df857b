// One process's way through a table: the visibility check that sets hints, and real updates.
#pragma once

#include "shm/hints/table.hpp"

namespace shmlab {

// What all scanners of a run have in common.
struct ScanPlan {
  ScanPlan(Layout& layout, const Settings& settings);

  ScanKind kind;
  Chance unhinted;
  Nanoseconds lookup_time;
  // A bit for each page. None is ever set, so an index-only scan must visit every tuple.
  Array<cpu::Plain<uint8_t>> visibility_map;
  CounterId hints_set;
  CounterId hints_skipped;
  CounterId hints_deferred;
  CounterId lookups;
  CounterId updates;
};

class Scanner {
 public:
  Scanner(const HintTable& table, const ScanPlan& plan, BufferUser& user)
      : table_(table), plan_(plan), user_(user) {}

  // Pins this page in place of the last. A scan of whole pages checks all of its tuples now.
  void move_to(uint32_t block);
  void unpin();

  // The key of a row on that page, or 0 if the row is dead.
  uint32_t fetch(uint32_t slot) {
    const bool visible = by_page() ? visible_[slot] : check_singly(slot);
    if (visible != is_live(slot)) [[unlikely]] {
      fail("wrong-row", "row {} of page {} was taken for {}", slot, block_,
           visible ? "live" : "dead");
    }
    if (!visible) return 0;
    return plan_.kind == ScanKind::index_only ? key_of(block_, slot) : contents_->tuple(slot).key;
  }

  // Updates that row or, if it is dead, the one before.
  void update(uint32_t slot);
  uint64_t updates_committed() const { return updates_committed_; }

 private:
  // What happened under one content lock.
  struct Tally {
    uint32_t set = 0;
    uint32_t skipped = 0;
    uint32_t deferred = 0;
    uint32_t lookups = 0;
  };

  bool by_page() const { return plan_.kind == ScanKind::seq || plan_.kind == ScanKind::unlocked; }
  bool check_singly(uint32_t slot);
  template <typename Strategy, bool batch>
  void check(uint32_t first_slot, uint32_t end_slot);
  template <typename Setter>
  bool is_visible(Tuple& tuple, Setter& setter, Tally& tally);
  bool did_commit(uint32_t xid, Tally& tally);
  void spend_on_lookups(uint32_t count);
  bool commit_reaches_storage_first(FullXid xid);
  void change_row(Tuple& tuple);

  const HintTable& table_;
  const ScanPlan& plan_;
  BufferUser& user_;
  PinnedPage page_;
  HeapPage* contents_ = nullptr;
  uint32_t block_ = 0;
  uint16_t round_ = 0;
  Lsn flushed_seen_ = 0;
  // PostgreSQL also remembers its last lookup.
  uint32_t cached_xid_ = xid::none;
  bool cached_commit_ = xid::commits(xid::none);
  uint64_t updates_committed_ = 0;
  std::array<bool, HeapPage::rows_max> visible_ = {};
};

}  // namespace shmlab
