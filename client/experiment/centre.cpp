#include "client/experiment/centre.hpp"

#include <cmath>

namespace shmlab {
namespace {

void scale(Explanation::Cost& cost, double factor) {
  for (double* total : {&cost.transfers, &cost.failed_cas, &cost.time_lost_ns})
    *total = std::round(*total * factor);
}

}  // namespace

// Only what every trial could support, since those that could are no fair sample.
std::optional<double> Centre::of(
    const std::function<std::optional<double>(const Trial&)>& figure) const {
  std::vector<double> samples;
  for (const Trial* trial : trials_) {
    const std::optional<double> value = figure(*trial);
    if (!value) return {};
    samples.push_back(*value);
  }
  return centre_of(samples, engine_);
}

Readings Centre::readings() const {
  Readings readings;
  for (const auto& entry : trials_.front()->metrics) {
    const std::optional<double> value = of([&](const Trial& trial) {
      const auto found = trial.metrics.find(entry.first);
      return found == trial.metrics.end() ? std::nullopt : std::optional(found->second);
    });
    if (value) readings.metrics[entry.first] = *value;
  }
  for (const Latency::Level& level : Latency::levels()) {
    readings.latency_ns.*level.time =
        of([&](const Trial& trial) { return trial.latency_ns.*level.source; });
  }
  readings.fairness = of([](const Trial& trial) {
    const std::vector<double> ops(trial.client_ops.begin(), trial.client_ops.end());
    return mean(ops) > 0 ? std::optional(jain_index(ops)) : std::nullopt;
  });
  return readings;
}

std::optional<Estimate> Centre::throughput() const {
  std::vector<double> rates;
  for (const Trial* trial : trials_) {
    if (trial->seconds > 0) rates.push_back(static_cast<double>(trial->ops) / trial->seconds);
  }
  return rates.empty() ? std::nullopt : std::optional(estimate_of(rates, engine_));
}

Figures Centre::waits() const {
  std::map<std::string, std::vector<double>> samples;
  for (const Trial* trial : trials_) {
    for (const auto& [name, time] : trial->waits_ns) samples[name].push_back(time);
  }
  Figures waits;
  for (const auto& [name, times] : samples) waits[name] = with_zeros(times);
  return waits;
}

std::vector<LockUse> Centre::locks() const {
  std::map<std::string, std::vector<LockUse>> uses;
  for (const Trial* trial : trials_) {
    for (const LockUse& lock : trial->locks) uses[lock.name].push_back(lock);
  }
  std::vector<LockUse> locks;
  for (const auto& [name, each] : uses) {
    LockUse& lock = locks.emplace_back(LockUse{name});
    for (const auto field : {&LockUse::acquires, &LockUse::contended, &LockUse::spins,
                             &LockUse::sleeps, &LockUse::wait_ns, &LockUse::spinlock_wait_ns}) {
      std::vector<double> samples;
      for (const LockUse& use : each) samples.push_back(use.*field);
      lock.*field = with_zeros(samples);
    }
  }
  std::erase_if(locks, [](const LockUse& lock) { return lock.acquires + lock.wait_ns == 0; });
  std::ranges::stable_sort(locks, std::greater{}, &LockUse::wait_ns);
  return locks;
}

// These are means on any engine, since medians could add up to more than the whole.
std::vector<TimeShare> Centre::client_time() const {
  std::map<std::pair<std::string, TimeShare::Kind>, double> sums;
  for (const Trial* trial : trials_) {
    for (const auto& [name, kind, share] : trial->client_time) sums[{name, kind}] += share;
  }
  std::vector<TimeShare> shares;
  for (const auto& [key, sum] : sums)
    shares.push_back({key.first, key.second, sum / static_cast<double>(trials_.size())});
  std::ranges::stable_sort(shares, std::greater{}, &TimeShare::share);
  return shares;
}

// The lines are those of the most typical seed, scaled to the mean window.
std::optional<Explanation> Centre::prediction() const {
  if (!std::ranges::all_of(
          trials_, [](const Trial* trial) { return trial->prediction && trial->seconds > 0; })) {
    return trials_.front()->prediction;
  }
  const double rate = throughput().value_or(Estimate{}).value;
  const Trial& typical = *std::ranges::min(trials_, {}, [&](const Trial* trial) {
    return std::abs(static_cast<double>(trial->ops) / trial->seconds - rate);
  });
  const auto own = [](const Trial& trial) { return trial.prediction.value_or(Explanation{}); };
  Explanation whole = own(typical);
  const double factor =
      of([](const Trial& trial) { return trial.seconds; }).value_or(0) / typical.seconds;
  for (Explanation::Line& line : whole.hottest_lines) {
    scale(line, factor);
    line.false_transfers = std::round(line.false_transfers * factor);
  }
  for (Explanation::Structure& structure : whole.hottest_structures) scale(structure, factor);
  using Shares = Explanation::Shares;
  for (const auto share : {&Shares::work, &Shares::transfers, &Shares::spinning, &Shares::sleeping,
                           &Shares::waiting_for_cpu}) {
    whole.time_split.*share =
        of([&](const Trial& trial) { return own(trial).time_split.*share; }).value_or(0);
  }
  whole.accesses = 0;
  for (const Trial* trial : trials_) whole.accesses += own(*trial).accesses;
  return whole;
}

// A trial that lacks a wait or a lock had none of it.
double Centre::with_zeros(std::vector<double> samples) const {
  samples.resize(trials_.size());
  return centre_of(samples, engine_);
}

}  // namespace shmlab
