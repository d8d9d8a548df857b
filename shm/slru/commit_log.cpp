#include "shm/slru/commit_log.hpp"

#include "shm/registry/clog.hpp"
#include "shm/slru/settings.hpp"

namespace shmlab {
namespace {

constexpr uint32_t status_mask = 3;
constexpr uint32_t shift_of(uint32_t index) { return index % CommitLog::xids_per_byte * 2; }

}  // namespace

CommitLog::CommitLog(Layout& layout, const SlruPlan& plan, ProcNumber proc_count)
    : slru(layout, plan),
      group_first(layout.one<cpu::Atomic<ProcNumber>>("ClogGroupFirst")),
      requests(layout.array<ClogRequest>("ClogRequest", proc_count)),
      group_wait(layout.catalog().wait_event("XactGroupUpdate")),
      set_by_leader(layout.catalog().counter({"statuses_set_by_leader"})),
      strategy_(layout.strategies()[setting::clog]),
      lookups_(layout.catalog().counter(
          {.name = "clog_lookups", .better = Better::less, .shows_progress = false})) {}

void CommitLog::extend_to(WalUser& user, Xid xid) const {
  constexpr uint32_t zero_page_record_bytes = 34;
  slru.extend_to(user, xid, [&] { user.insert(zero_page_record_bytes); });
}

// A commit takes effect with its top-level XID, so those on other pages first point to that.
void CommitLog::record(WalUser& user, const Outcome& outcome) const {
  const SlruPage page = slru.page_of(outcome.xid);
  Outcome first = outcome;
  first.subxids = outcome.subxids.first(count_on(page, outcome.subxids));
  const std::span<const Xid> others = outcome.subxids.subspan(first.subxids.size());
  if (others.empty()) {
    return ClogRegistry::visit(
        strategy_, [&]<typename S>(std::type_identity<S>) { S::set(*this, user, page, outcome); });
  }
  if (outcome.status == XidStatus::committed) {
    record_page_by_page(user, others, XidStatus::sub_committed, outcome.unflushed);
  }
  PlainClog::set(*this, user, page, first);
  record_page_by_page(user, others, outcome.status, outcome.unflushed);
}

void CommitLog::record_page_by_page(WalUser& user, std::span<const Xid> subxids, XidStatus status,
                                    WalPosition unflushed) const {
  while (!subxids.empty()) {
    const SlruPage page = slru.page_of(subxids.front());
    const size_t count = count_on(page, subxids);
    PlainClog::set(*this, user, page, {no_xid, subxids.first(count), status, unflushed});
    subxids = subxids.subspan(count);
  }
}

size_t CommitLog::count_on(SlruPage page, std::span<const Xid> subxids) const {
  const auto is_elsewhere = [&](Xid xid) { return slru.page_of(xid) != page; };
  return std::ranges::find_if(subxids, is_elsewhere) - subxids.begin();
}

void CommitLog::set_under_lock(WalUser& user, SlruPage page, const Outcome& outcome) const {
  // The page's writer has already flushed WAL, and would not do so again for this commit.
  const SlruSlot slot = slru.find(
      user, page,
      outcome.unflushed == no_wal_position ? Slru::WhileWritten::use : Slru::WhileWritten::wait);
  if (outcome.xid != no_xid) {
    // In this order for a write in progress, which may see any prefix of it.
    if (outcome.status == XidStatus::committed) {
      for (const Xid subxid : outcome.subxids) {
        set_status(slot, subxid, XidStatus::sub_committed, outcome.unflushed);
      }
    }
    set_status(slot, outcome.xid, outcome.status, outcome.unflushed);
  }
  for (const Xid subxid : outcome.subxids)
    set_status(slot, subxid, outcome.status, outcome.unflushed);
  slru.mark_dirty(slot);
}

void CommitLog::set_status(SlruSlot slot, Xid xid, XidStatus status, WalPosition unflushed) const {
  const uint32_t index = slru.index_of(xid);
  cpu::Plain<uint8_t>& byte = slru.entry<uint8_t>(slot, index / xids_per_byte);
  const uint8_t before = byte.get();
  const auto old = static_cast<XidStatus>(before >> shift_of(index) & status_mask);
  if (old == XidStatus::aborted || (old == XidStatus::committed && status == XidStatus::aborted)) {
    fail("commit-log", "the final status of XID {} was changed", xid);
  }
  byte.set(static_cast<uint8_t>((before & ~(status_mask << shift_of(index))) |
                                static_cast<uint32_t>(status) << shift_of(index)));
  if (unflushed == no_wal_position) return;
  cpu::Plain<WalPosition>& highest = slru.wal_position(slot, index / xids_per_wal_position);
  if (highest.get() < unflushed) highest.set(unflushed);
}

CommitLog::Entry CommitLog::look_up(WalUser& user, Xid xid) const {
  user.client.count(lookups_);
  const SlruPage page = slru.page_of(xid);
  const uint32_t index = slru.index_of(xid);
  const SlruSlot slot = slru.lock_and_find(user, page);
  const uint8_t byte = slru.entry<uint8_t>(slot, index / xids_per_byte).get();
  const Entry entry = {static_cast<XidStatus>(byte >> shift_of(index) & status_mask),
                       slru.wal_position(slot, index / xids_per_wal_position).get()};
  slru.lock_of(page).release(user.client);
  return entry;
}

}  // namespace shmlab
