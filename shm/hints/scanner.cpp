#include "shm/hints/scanner.hpp"

#include <utility>

#include "shm/hints/hint_setter.hpp"
#include "shm/registry/hints.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds check_ns = 2;  // The instructions of one visibility check, for the model.

}  // namespace

ScanPlan::ScanPlan(Layout& layout, const Settings& settings)
    : kind(settings[setting::scan]),
      unhinted(Chance::percent(settings[setting::unhinted])),
      lookup_time(settings.value_or(setting::lookup_time, 0)),
      visibility_map(
          layout.array<cpu::Plain<uint8_t>>("VisibilityMap", settings[setting::pages] / 8 + 1)),
      hints_set(layout.catalog().counter({"hints_set", Better::more})),
      hints_skipped(layout.catalog().counter({"hints_skipped", Better::less})),
      hints_deferred(layout.catalog().counter({"hints_deferred", Better::less})),
      lookups(layout.catalog().counter({"commit_log_lookups", Better::less})),
      updates(layout.catalog().counter({"updates", Better::more})) {}

inline bool Scanner::did_commit(uint32_t xid, Tally& tally) {
  ++tally.lookups;
  if (xid != cached_xid_) {
    cached_xid_ = xid;
    cached_commit_ = table_.transactions.did_commit(xid);
  }
  return cached_commit_;
}

// Spent in one piece, where the CPU cannot overlap it with the strategy's own instructions. A whole
// page's time varies by half either way. Otherwise readers that start together would stay in step,
// and leave a hot page's lock free far more often than unrelated queries do.
inline void Scanner::spend_on_lookups(uint32_t count) {
  const Nanoseconds mean = count * plan_.lookup_time;
  cpu::compute(by_page() ? mean / 2 + user_.client.delay_random.below(mean + 1) : mean);
}

// A flusher flushes WAL up to the page's LSN, so a commit at or before that is safe as well.
inline bool Scanner::commit_reaches_storage_first(FullXid xid) {
  const Lsn commit = xid::commit_lsn(xid);
  if (commit <= flushed_seen_) return true;
  flushed_seen_ = table_.transactions.flushed().load();
  // Relaxed: a page's LSN only grows, so a stale one errs on the safe side.
  return commit <= flushed_seen_ || commit <= contents_->lsn.load(cpu::relaxed);
}

template <typename Setter>
[[gnu::always_inline]] inline bool Scanner::is_visible(Tuple& tuple, Setter& setter, Tally& tally) {
  using namespace infomask;
  uint16_t known = tuple.infomask.load(cpu::relaxed);  // Relaxed: a missed hint costs a lookup.
  if ((known & infomask::round) != round_) known = (known & ~lost_with_round) | round_;

  uint16_t learnt = 0;
  bool inserted = (known & xmin_committed) != 0;
  if ((known & of_xmin) == 0) {
    const TupleXids xids = tuple.xids.get();
    inserted = did_commit(xids.xmin, tally);
    if (!inserted || commit_reaches_storage_first(xids.inserter())) {
      learnt = inserted ? xmin_committed : xmin_invalid;
    } else {
      ++tally.deferred;
    }
  }
  // Only the load ever commits a deletion that leaves its tuple behind, and that is flushed.
  if (inserted && (known & of_xmax) == 0) {
    learnt |= did_commit(tuple.xids.get().xmax, tally) ? xmax_committed : xmax_invalid;
  }

  known |= learnt;
  if (learnt != 0) {
    if (setter.set(tuple.infomask, known)) {
      ++tally.set;
    } else {
      ++tally.skipped;
    }
  }
  return inserted && (known & xmax_committed) == 0;
}

template <typename Strategy, bool batch>
void Scanner::check(uint32_t first_slot, uint32_t end_slot) {
  const bool locks = plan_.kind != ScanKind::unlocked;
  Tally tally;
  if (locks) Strategy::lock(page_, Mode::shared);
  {
    HintSetter<Strategy, batch> setter(page_);
    cpu::touch(&contents_->line_pointers[first_slot], (end_slot - first_slot) * sizeof(LinePointer),
               cpu::Access::read);
    for (uint32_t slot = first_slot; slot < end_slot; ++slot) {
      visible_[slot] = is_visible(contents_->tuple(slot), setter, tally);
    }
    cpu::account((end_slot - first_slot) * check_ns);
    spend_on_lookups(tally.lookups);
  }
  if (locks) Strategy::unlock(page_);

  const Client& client = user_.client;
  client.count(plan_.hints_set, tally.set);
  client.count(plan_.hints_skipped, tally.skipped);
  client.count(plan_.hints_deferred, tally.deferred);
  client.count(plan_.lookups, tally.lookups);
}

void Scanner::move_to(uint32_t block) {
  unpin();
  block_ = block;
  page_ = PinnedPage(user_, table_.pages, user_.read(table_.tag(block)));
  ensure(page_.buffer == table_.buffer(block), "a pinned page moved to another buffer");
  contents_ = &page_.contents();

  cpu::Observed<uint8_t>& round = table_.round(block);
  if (user_.client.random.draw(plan_.unhinted)) round.add(1);
  round_ = round.get();
  if (!by_page()) return;
  HintsRegistry::visit(table_.pages.strategy, [&]<typename S>(std::type_identity<S>) {
    check<S, S::batches>(0, table_.size.rows);
  });
}

void Scanner::unpin() {
  if (page_.buffer != no_buffer) user_.unpin(std::exchange(page_.buffer, no_buffer));
}

bool Scanner::check_singly(uint32_t slot) {
  const bool index_only = plan_.kind == ScanKind::index_only;
  if (index_only && (plan_.visibility_map[block_ / 8].get() >> block_ % 8 & 1) != 0) return true;
  HintsRegistry::visit(table_.pages.strategy,
                       [&]<typename S>(std::type_identity<S>) { check<S, false>(slot, slot + 1); });
  return visible_[slot];
}

void Scanner::update(uint32_t slot) {
  Tuple& tuple = contents_->tuple(is_live(slot) ? slot : slot - 1);
  HintsRegistry::visit(table_.pages.strategy, [&]<typename S>(std::type_identity<S>) {
    S::lock(page_, Mode::exclusive);
    change_row(tuple);
    S::unlock(page_);
  });
  user_.client.count(plan_.updates);
}

// The transaction ends, and the version that it leaves dead is pruned, before the page is unlocked.
// So a row keeps its slot, and a scan needs no snapshot. Relaxed throughout: the lock publishes it.
void Scanner::change_row(Tuple& tuple) {
  const FullXid xid = table_.transactions.run_one();
  contents_->lsn.store(xid::change_lsn(xid), cpu::relaxed);
  if (xid::commits(xid)) {
    tuple.update_count.set(tuple.update_count.get() + 1);
    ++updates_committed_;
  }
  page_.mark_dirty();
  // A setter without the lock could put the old version's hint on a new header.
  if (plan_.kind == ScanKind::unlocked) return;

  TupleXids xids = tuple.xids.get();
  if (xid::commits(xid)) {
    xids = {.xmin = static_cast<uint32_t>(xid), .xmin_epoch = static_cast<uint32_t>(xid >> 32)};
    tuple.infomask.store(infomask::updated | infomask::xmax_invalid, cpu::relaxed);
  } else {
    xids.xmax = static_cast<uint32_t>(xid);
    tuple.infomask.store(tuple.infomask.load(cpu::relaxed) & ~infomask::of_xmax, cpu::relaxed);
  }
  tuple.xids.set(xids);
}

}  // namespace shmlab
