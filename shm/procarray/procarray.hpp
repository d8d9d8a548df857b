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

  Xid assign_xid(Client& client) const;
  void take_snapshot(Client& client, Snapshot& snapshot) const;
  // `xid` is no_xid for a transaction that only read, which then takes no lock.
  void end_transaction(Client& client, Xid xid) const;

  CounterId snapshots() const { return snapshots_; }

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;

 private:
  void check_against_shadows(const Client& client, const Snapshot& snapshot) const;

  ProcArrayState state_;
  uint8_t strategy_;
  CounterId snapshots_;
  CounterId xids_;
};

}  // namespace shmlab
