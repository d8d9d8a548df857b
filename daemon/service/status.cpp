// The reply to `status`. Counts are totals since each process began; `top` takes differences.

#include "daemon/service/supervisor.hpp"
#include "shm/stats/activity.hpp"

// Weak, because a sanitizer build has a heap of its own.
extern "C" [[gnu::weak]] int mallctl(const char* name, void* old_value, size_t* old_size,
                                     void* new_value, size_t new_size);

namespace shmlab {
namespace {

DaemonStatus::Heap heap_status() {
  uint64_t allocated = 0;
  size_t size = sizeof(allocated);
  if (mallctl == nullptr || mallctl("thread.allocated", &allocated, &size, nullptr, 0) != 0) {
    return {"system"};
  }
  return {"jemalloc", allocated};
}

DaemonStatus::Process process_status(const Child& child, const Catalog& catalog) {
  DaemonStatus::Process process = {child.process().name(), static_cast<uint64_t>(child.pid()),
                                   static_cast<double>(child.stats().ops.get())};
  const Activity activity = Activity::of(child.stats(), catalog);
  if (activity.waiting_for) {
    process.wait_event = activity.waiting_for->event;
    process.wait_mode = name_of(activity.waiting_for->mode);
  }
  for (const Activity::Lock& lock : activity.held) process.holds.push_back(lock.text());
  return process;
}

DaemonStatus::Group group_status(const std::vector<Child>& children, const Catalog& catalog,
                                 Nanoseconds now) {
  DaemonStatus::Group group;
  Sample sample(catalog, now);
  for (const Child& child : children) {
    sample.add(child.stats());
    group.ops += static_cast<double>(sample.ops.back());
    if (!child.gone()) group.processes.push_back(process_status(child, catalog));
  }
  for (size_t id = 0; id < sample.counters.size(); ++id) {
    if (sample.counters[id] != 0)
      group.metrics[catalog.counters()[id].name] = static_cast<double>(sample.counters[id]);
  }
  for (size_t id = 0; id < sample.events.size(); ++id) {
    const LockUse use = sample.events[id].since({}, catalog.events()[id].name);
    if (use.acquires != 0) group.locks.push_back(use);
  }
  return group;
}

double in_seconds(Nanoseconds time) { return static_cast<double>(time) / second; }

}  // namespace

DaemonStatus Supervisor::status() const {
  constexpr std::array phase_names = {"starting", "warming-up", "measuring", "stopping"};
  const Nanoseconds now = cpu::now();
  DaemonStatus status = {.pid = static_cast<uint64_t>(getpid()),
                         .version = SHMLAB_VERSION,
                         .uptime_seconds = in_seconds(now),
                         .settings = values_of(settings_),
                         .heap = heap_status(),
                         .runs_started = last_id_,
                         .resets = reset_count_};
  for (const auto& [id, run] : runs_) {
    const Settings& point = run.run().settings();
    status.runs.push_back({.id = id,
                           .workload = std::string(point.workload().name),
                           .clients = point[setting::clients],
                           .pid = static_cast<uint64_t>(run.parent()),
                           .phase = phase_names.at(static_cast<size_t>(run.phase())),
                           .seconds = in_seconds(run.age(now)),
                           .settings = values_of(point),
                           .totals = group_status(run.children(), run.run().catalog(), now)});
  }
  if (segment_ && !needs_reset_) {
    status.segment_bytes = memory_->bytes();
    status.figures = segment_->describe();
    status.background = group_status(background_, segment_->catalog(), now);
  }
  return status;
}

}  // namespace shmlab
