// A transaction reduced to its ProcArray work: a snapshot, for a writer an XID, and the end.
#include "client/workloads/common/connections.hpp"
#include "client/workloads/common/stray_post.hpp"
#include "config/settings/check_settings.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

class SnapshotWorkload : public Workload {
 public:
  explicit SnapshotWorkload(const RunContext& context)
      : connections_(context),
        pace_(context.pace),
        writes_(Chance::percent(context.settings[setting::writes])) {}

  void run(Client& client, const Process& process) const override {
    connections_.connect(client);
    with_stray_post(client, [&] { transact(client, process); });
    connections_.disconnect(client);
  }

 private:
  void transact(Client& client, const Process& process) const {
    const ProcArray& array = connections_.array();
    Snapshot snapshot;
    Xid just_committed = no_xid;
    for (Pacer pacer(client, pace_, process.index); pacer.next();) {
      const Xid xmax_before = snapshot.xmax;
      array.take_snapshot(client, snapshot);
      if (xmax_before != no_xid && precedes(snapshot.xmax, xmax_before)) {
        fail("snapshot", "xmax went back from {} to {}", xmax_before, snapshot.xmax);
      }
      if (just_committed != no_xid && snapshot.sees_as_running(just_committed)) {
        fail("snapshot", "its own committed XID {} is seen as running", just_committed);
      }
      just_committed = client.random.draw(writes_) ? array.assign_xid(client) : no_xid;
      array.end_transaction(client, just_committed);
    }
  }

  Connections connections_;
  Pace pace_;
  Chance writes_;
};

void snapshot_defaults(Draft& draft) {
  if (!draft.checking()) return;
  // Enough committers for a second group to form while the first is being woken.
  draft.suggest(setting::clients, "4");
  draft.suggest(setting::ops, "4");
  draft.suggest(setting::writes, "90");
  draft.suggest(setting::schedules, "100000");
  draft.suggest(setting::idle, "1");
}

std::vector<Role> snapshot_roles(const Settings& settings) {
  return {{"client", RoleKind::client, settings[setting::clients]}, idle_role(settings)};
}

}  // namespace

extern const WorkloadSpec snapshot_workload = {
    .name = "snapshot",
    .summary = "take a snapshot under ProcArrayLock; writers also commit an XID",
    .operation = "transaction",
    .module = {.title = locks_title,
               .uses = {&procarray_module},
               .settings = {&setting::idle, &setting::writes},
               .defaults = snapshot_defaults},
    .roles = snapshot_roles,
    .make = make_workload<SnapshotWorkload>};

}  // namespace shmlab
