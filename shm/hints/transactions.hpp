// As much of transactions as hints need: XIDs, the commit log, and how far WAL has been flushed.
#pragma once

#include "shm/core/layout.hpp"
#include "shm/hints/page.hpp"

namespace shmlab {

// A transaction's outcome and its place in WAL follow from its XID. So checks know the truth
// without the commit log, and the log can be one page that is filled once and used as a ring.
namespace xid {
constexpr uint32_t none = 0;
constexpr uint32_t loader = 3;
constexpr uint32_t deleter_at_load = 4;
constexpr uint32_t aborted_at_load = 8;
constexpr uint32_t first_update = 14;  // The third update aborts, which a short check reaches.

constexpr bool commits(FullXid xid) { return xid % 8 != 0; }
// Each has two records: its change, then its commit.
constexpr Lsn change_lsn(FullXid xid) { return 2 * xid; }
constexpr Lsn commit_lsn(FullXid xid) { return 2 * xid + 1; }
}  // namespace xid

class Transactions {
 public:
  explicit Transactions(Layout& layout)
      : log_(layout.array<uint8_t>("CommitLog", log_xids / xids_per_byte)),
        next_xid_(layout.one<cpu::Atomic<FullXid>>("NextXid")),
        flushed_(layout.one<cpu::Atomic<Lsn>>("WalFlushed")) {}

  void initialise() const {
    for (uint32_t xid = 0; xid < log_xids; ++xid) {
      log_[xid / xids_per_byte] |= (xid::commits(xid) ? committed : aborted) << shift_of(xid);
    }
    next_xid_->init(xid::first_update);
    flushed_->init(xid::commit_lsn(xid::first_update - 1));
  }

  bool did_commit(uint32_t xid) const {
    return (log_[xid % log_xids / xids_per_byte] >> shift_of(xid) & status_bits) == committed;
  }

  // Commits are asynchronous. One in 64 flushes WAL, in place of the WAL writer.
  FullXid run_one() const {
    const FullXid xid = next_xid_->fetch_add(1);
    if (xid % 64 == 0) flush_wal(xid::commit_lsn(xid));
    return xid;
  }

  void flush_wal(Lsn wanted) const {
    Lsn seen = flushed_->load();
    while (seen < wanted && !flushed_->compare_exchange(seen, wanted)) continue;
  }
  const cpu::Atomic<Lsn>& flushed() const { return *flushed_; }

 private:
  static constexpr uint32_t xids_per_byte = 4;
  static constexpr uint32_t log_xids = HeapPage::bytes * xids_per_byte;
  static constexpr uint8_t committed = 1;
  static constexpr uint8_t aborted = 2;
  static constexpr uint8_t status_bits = 3;
  static constexpr uint32_t shift_of(uint32_t xid) { return xid % xids_per_byte * 2; }

  Array<uint8_t> log_;  // Read-only once a run has begun.
  cpu::Atomic<FullXid>* next_xid_;
  cpu::Atomic<Lsn>* flushed_;
};

}  // namespace shmlab
