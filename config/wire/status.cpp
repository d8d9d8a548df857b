#include "config/wire/status.hpp"

namespace shmlab {

static void transfer(Node& node, DaemonStatus::Process& process) {
  node.field("name", process.name);
  node.field("pid", process.pid);
  node.field("ops", process.ops);
  node.field("wait_event", process.wait_event);
  node.field("wait_mode", process.wait_mode);
  node.field("holds", process.holds);
}

static void transfer(Node& node, DaemonStatus::Group& group) {
  node.field("ops", group.ops);
  node.field("metrics", group.metrics);
  node.field("locks", group.locks);
  node.field("processes", group.processes);
}

static void transfer(Node& node, DaemonStatus::AttachedRun& run) {
  node.field("id", run.id);
  node.field("workload", run.workload);
  node.field("clients", run.clients);
  node.field("pid", run.pid);
  node.field("phase", run.phase);
  node.field("seconds", run.seconds);
  node.field("settings", run.settings);
  transfer(node, run.totals);
}

static void transfer(Node& node, DaemonStatus::Heap& heap) {
  node.field("allocator", heap.allocator);
  node.sparse("allocated_bytes", heap.allocated_bytes);
}

void transfer(Node& node, DaemonStatus& status) {
  node.field("pid", status.pid);
  node.sparse("socket", status.socket);
  node.field("version", status.version);
  node.field("uptime_seconds", status.uptime_seconds);
  node.field("settings", status.settings);
  node.field("segment_bytes", status.segment_bytes);
  node.field("heap", status.heap);
  node.field("runs_started", status.runs_started);
  node.field("resets", status.resets);
  node.field("figures", status.figures);
  node.field("runs", status.runs);
  node.field("background", status.background);
}

}  // namespace shmlab
