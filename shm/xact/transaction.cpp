#include "shm/xact/transaction.hpp"

#include <utility>

namespace shmlab {

Transaction::Transaction(const Segment& segment, Client& own_client, Nanoseconds sync_time)
    : client(own_client),
      wal(segment.part<Wal>(), client, sync_time),
      locks(segment.part<LockManager>(), client),
      array_(segment.part<ProcArray>()),
      slrus_(segment.part<Slrus>()),
      multixacts_(segment.part<MultiXacts>()) {}

void Transaction::begin() { locks.begin_transaction(); }

// Whoever finds it gone from the ProcArray must find its fate in the commit log, and whoever gets
// one of its locks must find it gone.
void Transaction::end(Ending ending) {
  if (xid_ != no_xid) record_ending(ending);
  array_.end_transaction(client, subxids_.empty() ? xid_ : subxids_.back());
  multixacts_.end_transaction(client);
  locks.end_transaction();
  xid_ = no_xid;
  subxids_.clear();
}

void Transaction::record_ending(Ending ending) {
  constexpr size_t record_bytes = 34;
  const size_t list_bytes = subxids_.empty() ? 0 : (2 + subxids_.size()) * sizeof(Xid);
  const WalPosition end = wal.insert(static_cast<uint32_t>(record_bytes + list_bytes));
  ending == Ending::commit ? wal.flush(end) : wal.flush_later(end);
  slrus_.commit_log.record(
      wal, {xid_, subxids_, ending == Ending::abort ? XidStatus::aborted : XidStatus::committed,
            ending == Ending::commit_asynchronously ? end : no_wal_position});
}

void Transaction::begin_savepoint() { in_savepoint_ = true; }

void Transaction::release_savepoint() {
  in_savepoint_ = false;
  if (const Xid xid = std::exchange(savepoint_xid_, no_xid); xid != no_xid) {
    locks.unlock(LockTag::of_transaction(xid), LockMode::exclusive);
  }
}

Xid Transaction::xid_for_writing() {
  if (xid_ == no_xid) {
    xid_ = array_.assign_xid(client, this);
    locks.lock(LockTag::of_transaction(xid_), LockMode::exclusive);
    multixacts_.before_first_write(client);
  }
  if (!in_savepoint_) return xid_;
  if (savepoint_xid_ == no_xid) {
    savepoint_xid_ = subxids_.emplace_back(array_.assign_xid(client, this, ProcArray::Level::sub));
    slrus_.parents.set(wal, savepoint_xid_, xid_);
    locks.lock(LockTag::of_transaction(savepoint_xid_), LockMode::exclusive);
  }
  return savepoint_xid_;
}

bool Transaction::is_ready_for(Xid xid) const {
  return slrus_.commit_log.slru.is_extended_to(xid) && slrus_.parents.slru.is_extended_to(xid);
}

void Transaction::extend_to(Xid xid) {
  slrus_.commit_log.extend_to(wal, xid);
  slrus_.parents.extend_to(wal, xid);
}

void Transaction::take_snapshot() { array_.take_snapshot(client, snapshot_); }

bool Transaction::is_own(Xid xid) const {
  if (xid_ == no_xid || precedes(xid, xid_)) return false;
  return xid == xid_ || std::ranges::binary_search(subxids_, xid, precedes);
}

// An overflowed snapshot lists no subtransactions, so every XID in its span may be one.
bool Transaction::snapshot_has_running(Xid xid) {
  if (snapshot_.overflowed && snapshot_.spans(xid))
    xid = slrus_.parents.topmost(wal, xid, snapshot_.xmin);
  return snapshot_.sees_as_running(xid);
}

bool Transaction::is_in_progress(Xid xid) {
  if (precedes(xid, snapshot_.xmin) || xid == last_seen_ended_) return false;
  std::vector<Xid> overflowed;
  if (array_.shows_running(client, xid, overflowed)) return true;
  if (!overflowed.empty() && look_up(xid).status != XidStatus::aborted &&
      std::ranges::count(overflowed, slrus_.parents.topmost(wal, xid, snapshot_.xmin)) != 0) {
    return true;
  }
  last_seen_ended_ = xid;
  return false;
}

// A released savepoint has given up its XID's lock, and then the wait is for its transaction.
void Transaction::wait_for(Xid xid) {
  for (bool first = true;; first = false) {
    const LockTag tag = LockTag::of_transaction(xid);
    locks.lock(tag, LockMode::share);
    locks.unlock(tag, LockMode::share);
    if (!is_in_progress(xid)) return;
    ensure(first, "a transaction gave up its lock while it was still running");
    xid = slrus_.parents.topmost(wal, xid, snapshot_.xmin);
  }
}

Transaction::Fate Transaction::fate_of(Xid xid) {
  const CommitLog::Entry entry = look_up(xid);
  if (entry.status != XidStatus::committed && entry.status != XidStatus::aborted) {
    fail("commit-log", "XID {} has ended, but has neither committed nor aborted", xid);
  }
  return {entry.status == XidStatus::committed, wal.is_flushed(entry.unflushed)};
}

// Only a final status may be remembered.
CommitLog::Entry Transaction::look_up(Xid xid) {
  if (xid == last_looked_up_) return last_entry_;
  const CommitLog::Entry entry = slrus_.commit_log.look_up(wal, xid);
  if (entry.status == XidStatus::sub_committed) return look_up(slrus_.parents.parent_of(wal, xid));
  if (entry.status != XidStatus::running) {
    last_looked_up_ = xid;
    last_entry_ = entry;
  }
  return entry;
}

const Module transaction_module = {.title = slru_title,
                                   .uses = {&procarray_module, &lock_manager_module, &slru_module},
                                   .part = make_part<MultiXacts>};

}  // namespace shmlab
