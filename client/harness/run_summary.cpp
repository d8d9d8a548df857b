// From two samples of a run's statistics to its result.
#include <algorithm>

#include "client/harness/chrome_trace.hpp"
#include "client/harness/run.hpp"
#include "config/settings/command_settings.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {

Trial Run::summarise(const Sample& begin, const Sample& end, const Usage& usage) const {
  Trial trial;
  trial.seconds = static_cast<double>(std::max<Nanoseconds>(end.time - begin.time, 0)) / second;
  for (size_t position = 0; position < processes_.size(); ++position) {
    const uint64_t ops = end.ops[position] - begin.ops[position];
    trial.ops += ops;
    if (processes_[position].role.kind == RoleKind::client) trial.client_ops.push_back(ops);
  }
  trial.declared = metrics();
  add_statistics(trial, begin, end);

  const Summary summary = {trial, catalog_, merged_histograms(), usage.cpu_time};
  summary.set(ops_metric_, static_cast<double>(trial.ops));
  if (usage.cpu_time) summary.set(cpu_metric_, static_cast<double>(*usage.cpu_time) / second);
  if (usage.context_switches)
    summary.set(switches_metric_, static_cast<double>(*usage.context_switches));
  trial.latency_ns = summary[pace_.latency];
  for (const auto& [histogram, statistic, metric] : catalog_.readings()) {
    if (summary[histogram].samples > 0) summary.set(metric, summary[histogram].*statistic.value);
  }
  if (settings_.has(setting::timeline)) {
    std::vector<ProcessTimeline> timelines;
    for (const Process& process : processes_) timelines.push_back({process, timeline(process)});
    trial.timeline = chrome_trace(timelines, catalog_, begin.time, end.time, settings_.engine());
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
  workload_->summarise(summary);
  return trial;
}

bool Run::reports(const Catalog::Entry& entry) const {
  return entry.owner == nullptr || std::ranges::count(settings_.modules(), entry.owner) != 0;
}

std::vector<Metric> Run::metrics() const {
  std::vector<Metric> all;
  for (const auto* entries : {&catalog_.counters(), &catalog_.maxima(), &catalog_.derived()}) {
    for (const Catalog::Entry& entry : *entries) {
      if (reports(entry)) all.push_back(entry);
    }
  }
  return all;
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
    const Catalog::Event& entry = catalog_.events()[id];
    const LockUse use = end.events[id].since(begin.events[id], entry.name);
    if (use.acquires == 0 && use.wait_ns == 0) continue;
    if (entry.kind == Catalog::Event::Kind::lock) trial.locks.push_back(use);
    if (entry.kind == Catalog::Event::Kind::wait) trial.waits_ns[entry.name] = use.wait_ns;
  }
  std::ranges::stable_sort(trial.locks, std::greater{}, &LockUse::wait_ns);
}

std::vector<Percentiles> Run::merged_histograms() const {
  std::vector<Percentiles> merged(catalog_.histogram_count());
  for (size_t id = 0; id < histograms(processes_.front()).size(); ++id) {
    const auto total = std::make_unique<Histogram>();
    for (const Process& process : processes_) total->merge(histograms(process)[id]);
    merged[id] = total->percentiles();
  }
  return merged;
}

}  // namespace shmlab
