// From two samples of a run's statistics to its result.
#include <algorithm>

#include "client/harness/chrome_trace.hpp"
#include "client/harness/run.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {

Trial Run::summarise(const Sample& begin, const Sample& end, const Figures& measured) const {
  Trial trial;
  trial.seconds = static_cast<double>(std::max<Nanoseconds>(end.time - begin.time, 0)) / second;
  for (size_t position = 0; position < processes_.size(); ++position) {
    const uint64_t ops = end.ops[position] - begin.ops[position];
    trial.ops += ops;
    if (processes_[position].role.kind == RoleKind::client) trial.client_ops.push_back(ops);
  }
  trial.metrics = measured;
  trial.metrics["ops"] = static_cast<double>(trial.ops);
  add_statistics(trial, begin, end);
  add_histograms(trial);
  if (settings_.has("timeline")) {
    std::vector<ProcessTimeline> timelines;
    for (const Process& process : processes_) timelines.push_back({process, timeline(process)});
    trial.extra["timeline"] =
        chrome_trace(timelines, catalog_, begin.time, end.time, settings_.engine());
  }

  constexpr size_t violations_max = 5;  // A thousand clients may all see the same fault.
  for (const auto* group : {&processes_, &background_}) {
    for (const Process& process : *group) {
      std::optional<Violation> violation = recorded_violation(stats(process));
      if (!violation || trial.violations.size() == violations_max) continue;
      violation->message = process.name() + ": " + violation->message;
      trial.violations.push_back(std::move(*violation));
    }
  }
  workload_->summarise(trial);
  return trial;
}

bool Run::reports(const Catalog::Entry& entry) const {
  return entry.owner.empty() || std::ranges::count(settings_.workload().parts, entry.owner) != 0;
}

void Run::add_statistics(Trial& trial, const Sample& begin, const Sample& end) const {
  for (size_t id = 0; id < end.counters.size(); ++id) {
    const Catalog::Entry& entry = catalog_.counters()[id];
    if (reports(entry)) {
      trial.metrics[entry.name] = static_cast<double>(end.counters[id] - begin.counters[id]);
    }
  }
  for (size_t id = 0; id < end.maxima.size(); ++id) {
    const Catalog::Entry& entry = catalog_.maxima()[id];
    if (reports(entry)) trial.metrics[entry.name] = static_cast<double>(end.maxima[id]);
  }
  for (size_t id = 0; id < end.events.size(); ++id) {
    const Catalog::Entry& entry = catalog_.events()[id];
    const LockUse use = end.events[id].since(begin.events[id], entry.name);
    if (use.acquires == 0 && use.wait_ns == 0) continue;
    if (entry.is_lock) {
      trial.locks.push_back(use);
    } else {
      trial.waits_ns[entry.name] = use.wait_ns;
    }
  }
  std::ranges::stable_sort(trial.locks, std::greater{}, &LockUse::wait_ns);
}

void Run::add_histograms(Trial& trial) const {
  for (size_t id = 0; id < histograms(processes_.front()).size(); ++id) {
    const auto total = std::make_unique<Histogram>();
    for (const Process& process : processes_) total->merge(histograms(process)[id]);
    const Percentiles percentiles = total->percentiles();
    if (HistogramId(id) == pace_.latency) {
      trial.latency_ns = percentiles;
    } else if (percentiles.samples > 0) {
      const std::string& stem = catalog_.histograms()[id].name;
      trial.metrics[stem + "_p50"] = percentiles.p50;
      trial.metrics[stem + "_p99"] = percentiles.p99;
      trial.metrics[stem + "_max"] = percentiles.max;
    }
  }
}

}  // namespace shmlab
