// How a workload's transactions end, by `commit-time`.
#pragma once

#include "client/harness/workload.hpp"
#include "client/workloads/common/settings.hpp"
#include "shm/wal/user.hpp"

namespace shmlab {

class Commits {
 public:
  explicit Commits(const RunContext& context)
      : wal_(context.segment.part<Wal>()),
        sync_time_(context.settings.value_or(setting::commit_time, 0)) {}

  Nanoseconds sync_time() const { return sync_time_; }
  // A check, which knows no times, takes both kinds.
  bool next_is_synchronous(Client& client) const {
    return client.checking() ? client.random.below(2) == 0 : sync_time_ > 0;
  }

  void initialise() const { wal_.device->background_sync_time.set(sync_time_); }

  // Asynchronous commits keep the WAL writer busy, and so find their buffers ready. A trial may be
  // over before it is first woken.
  void prepare(WalUser& user, const Process& process) const {
    if (process.index == 0 && sync_time_ == 0 && !user.client.checking())
      user.prepare_free_buffers();
  }

 private:
  const Wal& wal_;
  Nanoseconds sync_time_;
};

}  // namespace shmlab
