// Puts a run's backends into the ProcArray and takes them out again. The first to come also brings
// the `idle` backends, which have slots but no process, and the last to go takes them away.
#pragma once

#include "client/harness/workload.hpp"
#include "client/workloads/common/settings.hpp"
#include "shm/procarray/procarray.hpp"

namespace shmlab {

inline Role idle_role(const Settings& settings) {
  return {"idle", RoleKind::idle, settings[setting::idle]};
}

class Connections {
 public:
  explicit Connections(const RunContext& context)
      : array_(context.segment.part<ProcArray>()),
        connected_(context.layout.one<cpu::Atomic<uint32_t>>("Connections")),
        first_idle_(context.first_of(RoleKind::idle)),
        idle_count_(first_idle_ == no_proc ? 0 : context.settings[setting::idle]) {}

  const ProcArray& array() const { return array_; }

  // Call before the process starts.
  void connect(Client& client) const {
    array_.join(client, client.number());
    if (idle_count_ == 0 || connected_->fetch_add(1) != 0) return;
    for (uint32_t i = 0; i < idle_count_; ++i) array_.join(client, first_idle_ + i);
  }

  void disconnect(Client& client) const {
    client.finish_work();
    array_.leave(client, client.number());
    if (idle_count_ == 0 || connected_->fetch_sub(1) != 1) return;
    for (uint32_t i = idle_count_; i-- > 0;) array_.leave(client, first_idle_ + i);
  }

 private:
  const ProcArray& array_;
  cpu::Atomic<uint32_t>* connected_;
  ProcNumber first_idle_;
  uint32_t idle_count_;
};

}  // namespace shmlab
