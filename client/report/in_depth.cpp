// One point: its rates, its locks and where the time went.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

Table headline(const Comparison& comparison, const Estimate& rate) {
  const Point& point = comparison.first();
  std::string throughput = fmt::format("{} ops/s", show_number(rate.value));
  if (rate.low && rate.high) {
    throughput +=
        fmt::format(" (95% interval {} to {})", show_number(*rate.low), show_number(*rate.high));
  }
  Table table = {{{"", Column::key}, {"", Column::text}}};
  table.rows.push_back({comparison.is_on(Engine::model) ? "predicted throughput" : "throughput",
                        {throughput, Tone::strong}});
  std::vector<std::string> latencies;
  for (const Latency::Level& level : Latency::levels()) {
    if (const auto time = point.latency_ns.*level.time)
      latencies.push_back(level.name + (" " + show_time(*time)));
  }
  if (!latencies.empty()) table.rows.push_back({"latency", join(latencies)});
  // Of the workload's own columns, a share says something even with nothing to compare it to.
  std::vector<std::string> names = {"fairness", "cpu/s", "cpu"};
  for (const std::string& name : comparison.result->workload_of(point).columns) {
    if (comparison.quantity(name).unit() == Unit::share && std::ranges::count(names, name) == 0)
      names.push_back(name);
  }
  for (const std::string& name : names) {
    const Quantity quantity = comparison.quantity(name);
    if (const auto value = quantity.of(point))
      table.rows.push_back({quantity.heading(), show_in(quantity.unit(), *value)});
  }
  return table;
}

Table lock_table(const Point& point) {
  Table table = {
      {{"lock", Column::key}, {"acquires"}, {"contended"}, {"spins"}, {"sleeps"}, {"waited"}}};
  for (const LockUse& lock : point.locks) {
    table.rows.push_back({lock.name, show_number(lock.acquires),
                          lock.acquires > 0 ? show_percent(lock.contended / lock.acquires) : "-",
                          show_number(lock.spins), show_number(lock.sleeps),
                          show_time(lock.wait_ns)});
  }
  return table;
}

Table time_table(const Point& point) {
  Table table = {{{"where the time went", Column::key}, {"share"}, {"", Column::bar}}};
  double rest = 1;
  for (const auto& [share, what] : waits_of(point)) {
    if (share > 0) table.rows.push_back({what, show_percent(share), show_bar(share)});
    rest -= share;
  }
  if (rest > 0) {
    table.rows.push_back({std::string(unaccounted_time), show_percent(rest), show_bar(rest)});
  }
  return table;
}

// Counts are exact here, since people check them against other tools.
Table metric_table(const Comparison& comparison) {
  Table table = {{{"metric", Column::key}, {"per trial"}}};
  for (const auto& [name, value] : comparison.first().metrics) {
    const Unit unit = comparison.quantity(name).unit();
    const bool is_count = unit == Unit::count && value == std::floor(value);
    table.rows.push_back({name, is_count ? Scalar::of(value).text : show_in(unit, value)});
  }
  return table;
}

}  // namespace

std::vector<std::pair<double, std::string>> waits_of(const Point& point) {
  std::vector<std::pair<double, std::string>> waits;
  for (const LockUse& lock : point.locks) {
    waits.emplace_back(lock.wait_ns - lock.spinlock_wait_ns, "waiting for " + lock.name);
    waits.emplace_back(lock.spinlock_wait_ns, "waiting for " + lock.name + "'s spinlock");
  }
  for (const auto& [event, time] : point.waits_ns) waits.emplace_back(time, "waiting in " + event);
  std::ranges::sort(waits, std::greater{});
  for (auto& wait : waits) wait.first = share_of_time(point, wait.first);
  return waits;
}

void add_point_in_depth(Document& document, const Comparison& comparison) {
  const Point& point = comparison.first();
  if (comparison.rows().size() != 1 || comparison.is_on(Engine::checker)) return;
  if (!point.throughput) return;
  document.table(headline(comparison, *point.throughput));
  document.table(lock_table(point));
  document.table(time_table(point));
  document.table(metric_table(comparison));
}

}  // namespace shmlab
