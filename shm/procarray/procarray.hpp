// Which transactions are running: XID assignment, snapshots, and the end of a transaction.
#pragma once

#include "shm/procarray/state.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

extern const Module procarray_module;

class ProcArray : public Part {
 public:
  explicit ProcArray(Segment& segment);

  // `number` is the client's own slot, or that of an idle backend which it stands in for.
  void join(Client& client, ProcNumber number) const;
  void leave(Client& client, ProcNumber number) const;

  enum class Level : uint8_t { top, sub };
  Xid assign_xid(Client& client, XidExtender* extender = nullptr, Level level = Level::top) const;
  // As if about `count` transactions had begun and committed. Returns the last of their XIDs.
  Xid skip_xids(Client& client, uint32_t count) const;

  void take_snapshot(Client& client, Snapshot& snapshot) const;
  // When the process has no snapshot left.
  void clear_xmin(Client& client) const;
  // `latest` is the last XID that it or a subtransaction of it was given. It is no_xid for a
  // transaction that only read, which then takes no lock.
  void end_transaction(Client& client, Xid latest) const;

  // Whether the array shows the XID as running. If not, it may still be a subtransaction of one of
  // those that this adds to `overflowed`.
  bool shows_running(Client& client, Xid xid, std::vector<Xid>& overflowed) const;

  CounterId snapshots() const { return snapshots_; }

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;

 private:
  void cache_subxid(ProcNumber number, cpu::Atomic<SubxidState>& subxids, Xid xid) const;
  void check_none_is_missing(const Client& client, const Snapshot& snapshot) const;
  void check_against_shadows(const Client& client, const Snapshot& snapshot) const;

  ProcArrayState state_;
  uint8_t strategy_;
  CounterId snapshots_;
  CounterId xids_;
};

}  // namespace shmlab
