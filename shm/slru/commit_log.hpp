// The commit log: two bits for each XID.
#pragma once

#include <span>

#include "shm/locks/leader_group.hpp"
#include "shm/slru/slru.hpp"

namespace shmlab {

enum class XidStatus : uint8_t { running, committed, aborted, sub_committed };

// The end of a transaction, or the part of it that falls on one page.
struct Outcome {
  Xid xid;  // no_xid for subtransactions alone.
  std::span<const Xid> subxids;
  XidStatus status;
  WalPosition unflushed;  // Its commit record's end, if that is still to be flushed.
};

// What a member of a group asks of its leader.
struct alignas(cpu::apart_bytes) ClogRequest {
  static constexpr size_t subxids_max = 5;

  struct Work {
    Xid xid;
    uint32_t subxid_count;
    std::array<Xid, subxids_max> subxids;
    XidStatus status;
    WalPosition unflushed;
  };

  GroupLink group;
  cpu::Atomic<SlruPage> page;  // Read by those who might join, even after this one has left.
  cpu::Plain<Work> work;
  SHMLAB_FIELDS(group, page, work)
};

class CommitLog {
 public:
  struct Entry {
    XidStatus status;
    WalPosition unflushed;  // At least as late as its commit record, if that was asynchronous.
  };

  static constexpr uint32_t xids_per_byte = 4;
  static constexpr uint32_t xids_per_wal_position = 32;

  CommitLog(Layout& layout, const SlruPlan& plan, ProcNumber proc_count);

  void extend_to(WalUser& user, Xid xid) const;
  void record(WalUser& user, const Outcome& outcome) const;
  Entry look_up(WalUser& user, Xid xid) const;

  // The rest is for `clog` strategies, whose outcomes lie on `page`.
  void set_under_lock(WalUser& user, SlruPage page, const Outcome& outcome) const;

  Slru slru;
  cpu::Atomic<ProcNumber>* group_first;
  Array<ClogRequest> requests;
  EventId group_wait;
  CounterId set_by_leader;

 private:
  void record_page_by_page(WalUser& user, std::span<const Xid> subxids, XidStatus status,
                           WalPosition unflushed) const;
  size_t count_on(SlruPage page, std::span<const Xid> subxids) const;
  void set_status(SlruSlot slot, Xid xid, XidStatus status, WalPosition unflushed) const;

  uint8_t strategy_;
  CounterId lookups_;
};

}  // namespace shmlab
