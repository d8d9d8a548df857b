#include "client/harness/workload.hpp"
#include "config/base/errors.hpp"

namespace shmlab {

using WorkloadMaker = std::unique_ptr<Workload>(const RunContext&);
using BackgroundMain = void(const Segment&, Client&, const Process&);

WorkloadMaker make_lock_workload;
WorkloadMaker make_spin_workload;
WorkloadMaker make_counter_workload;
WorkloadMaker make_gather_workload;
WorkloadMaker make_snapshot_workload;
WorkloadMaker make_buffers_workload;
WorkloadMaker make_pgbench_workload;
WorkloadMaker make_hints_workload;
WorkloadMaker make_notify_workload;

BackgroundMain run_bgwriter;
BackgroundMain run_reclaimer;
BackgroundMain run_checkpointer;

std::unique_ptr<Workload> make_workload(const RunContext& context) {
  static const std::map<std::string_view, WorkloadMaker*> makers = {
      {"buffers", make_buffers_workload},   {"counter", make_counter_workload},
      {"counter", make_counter_workload},   {"gather", make_gather_workload},
      {"hints", make_hints_workload},       {"lock", make_lock_workload},
      {"notify", make_notify_workload},     {"pgbench", make_pgbench_workload},
      {"snapshot", make_snapshot_workload}, {"snapshot", make_snapshot_workload},
      {"spin", make_spin_workload},
  };
  return makers.at(context.settings.workload().name)(context);
}

void run_background(const Segment& segment, Client& client, const Process& process) {
  static const std::map<std::string_view, BackgroundMain*> mains = {
      {"bgwriter", run_bgwriter},
      {"reclaimer", run_reclaimer},
      {"checkpointer", run_checkpointer},
  };
  mains.at(process.role.name)(segment, client, process);
}

}  // namespace shmlab
