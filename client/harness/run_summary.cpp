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
  add_client_time(trial, begin, end);

  const Summary summary = {trial, catalog_, merged_histograms(), usage.cpu_time};
  summary.set(ops_metric_, static_cast<double>(trial.ops));
  if (usage.cpu_time) summary.set(cpu_metric_, static_cast<double>(*usage.cpu_time) / second);
  if (usage.context_switches)
    summary.set(switches_metric_, static_cast<double>(*usage.context_switches));
  trial.latency_ns = summary[pace_.latency];
  // The longest operation may not have been sampled, but its wait was timed.
  if (std::optional<double>& max = trial.latency_ns.max)
    max = std::max(*max, static_cast<double>(longest_client_wait(end.time)));
  // Operations at the edges count in full, so long ones would swell the mean.
  if (!settings_.finite() && trial.latency_ns.max > trial.seconds * second / 10)
    trial.latency_ns.mean.reset();
  for (const auto& [histogram, statistic, metric] : catalog_.readings()) {
    if (const auto value = summary[histogram].*statistic.value) summary.set(metric, *value);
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
  add_warnings(trial);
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

void Run::add_client_time(Trial& trial, const Sample& begin, const Sample& end) const {
  double waited = 0;
  const auto add = [&](const std::string& name, TimeShare::Kind kind, double time) {
    if (time > 0) trial.client_time.push_back({name, kind, time});
    waited += time;
  };
  for (size_t id = 0; id < end.client_events.size(); ++id) {
    const auto& [name, kind] = catalog_.events()[id];
    const LockUse use = end.client_events[id].since(begin.client_events[id], name);
    const bool is_lock = kind == Catalog::Event::Kind::lock;
    add(name, is_lock ? TimeShare::Kind::lock : TimeShare::Kind::event,
        use.wait_ns - use.spinlock_wait_ns);
    add(name, TimeShare::Kind::inner_spinlock, use.spinlock_wait_ns);
  }
  // Counters take a moment to read, in which a client that is always waiting gets ahead of the
  // clock.
  const double whole = std::max(trial.seconds * second * pace_.client_count, waited);
  for (TimeShare& each : trial.client_time) each.share /= whole;
}

Nanoseconds Run::longest_client_wait(Nanoseconds closed_at) const {
  Nanoseconds longest = 0;
  for (const Process& process : processes_) {
    if (process.role.kind != RoleKind::client) continue;
    longest = std::max(longest, stats(process).longest_wait.get());
    const Nanoseconds since = stats(process).waiting_since.get();  // If it had to be killed.
    if (since != ProcStats::not_waiting) longest = std::max(longest, closed_at - since);
  }
  return longest;
}

void Run::add_warnings(Trial& trial) const {
  if (stall_count_ && !stalls_fit()) {
    trial.warnings.push_back(
        fmt::format("{} stalls of {} do not fit in a second, so there were fewer: that many for "
                    "each second between them",
                    settings_.text(setting::stalls), settings_.text(setting::stall)));
  }
  // At a low rate, a client may simply have had nothing to do.
  const auto starved = std::ranges::count(trial.client_ops, 0);
  const bool all_were_due = pace_.gap_ns * pace_.client_count < trial.seconds * second;
  if (starved > 0 && trial.ops > 0 && all_were_due && trial.violations.empty()) {
    trial.warnings.emplace_back("some clients starved, so latency is a lower bound");
  }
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
