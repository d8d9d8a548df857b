// One process's transactions, one after another: the order in which they use the ProcArray, the
// lock manager, WAL and the SLRUs, and what they can ask about others.
#pragma once

#include "shm/lmgr/user.hpp"
#include "shm/procarray/procarray.hpp"
#include "shm/slru/slrus.hpp"
#include "shm/xact/multixacts.hpp"

namespace shmlab {

extern const Module transaction_module;

enum class Ending : uint8_t { commit, commit_asynchronously, abort };

class Transaction final : XidExtender {
 public:
  Transaction(const Segment& segment, Client& client, Nanoseconds sync_time);

  Client& client;
  WalUser wal;
  LockUser locks;

  void begin();
  void end(Ending ending);
  // Savepoints are not nested, and none is rolled back on its own.
  void begin_savepoint();
  void release_savepoint();
  // That of the savepoint if there is one. It is assigned on the first call.
  Xid xid_for_writing();

  void take_snapshot();
  void drop_snapshot() const { array_.clear_xmin(client); }

  bool is_own(Xid xid) const;
  // These are about another's XID, and need a snapshot.
  bool snapshot_has_running(Xid xid);
  bool is_in_progress(Xid xid);
  void wait_for(Xid xid);
  // Only once the XID is known to have ended. The commit log is set before that can be known.
  struct Fate {
    bool committed;
    bool may_be_hinted;  // Not while a crash could undo the commit.
  };
  Fate fate_of(Xid xid);

 private:
  bool is_ready_for(Xid xid) const override;
  void extend_to(Xid xid) override;
  void record_ending(Ending ending);
  CommitLog::Entry look_up(Xid xid);

  const ProcArray& array_;
  const Slrus& slrus_;
  const MultiXacts& multixacts_;
  Snapshot snapshot_;
  Xid xid_ = no_xid;
  std::vector<Xid> subxids_;
  bool in_savepoint_ = false;
  Xid savepoint_xid_ = no_xid;

  Xid last_seen_ended_ = no_xid;
  Xid last_looked_up_ = no_xid;
  CommitLog::Entry last_entry_ = {};
};

}  // namespace shmlab
