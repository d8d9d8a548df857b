// One point: its rates, its locks and where the time went.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string placement_in_words(const Placement& placement) {
  std::string text = fmt::format(
      "{}, {} in huge pages", show_size(static_cast<double>(placement.bytes)),
      placement.huge_page_bytes == 0 ? "none"
                                     : show_size(static_cast<double>(placement.huge_page_bytes)));
  for (const auto& [node, bytes] : placement.bytes_by_node) {
    if (placement.bytes_by_node.size() > 1)
      text += fmt::format(", {} on node {}", show_size(bytes), node);
  }
  return text;
}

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
  std::vector<std::string> withheld;
  for (const Latency::Level& level : Latency::levels()) {
    if (const auto time = point.latency_ns.*level.time) {
      latencies.push_back(level.name + (" " + show_time(*time)));
    } else if (level.time != &Latency::mean) {
      withheld.emplace_back(level.name);
    }
  }
  const std::string lack = withheld.empty() ? "" : "too few samples for " + join(withheld);
  table.rows.push_back(
      {"latency", join(latencies) + (latencies.empty() || lack.empty() ? "" : "; ") + lack});
  if (const std::optional<Placement>& placement = point.placement)
    table.rows.push_back({"segment", placement_in_words(*placement)});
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

Table lock_table(const Point& point, bool with_zeros) {
  Table table = {
      {{"lock", Column::key}, {"acquires"}, {"contended"}, {"spins"}, {"sleeps"}, {"waited"}}};
  for (const LockUse& lock : point.locks) {
    if (!with_zeros && lock.acquires + lock.spins + lock.sleeps + lock.wait_ns == 0) continue;
    table.rows.push_back({lock.name, lock.acquires > 0 ? show_number(lock.acquires) : "-",
                          lock.acquires > 0 ? show_percent(lock.contended / lock.acquires) : "-",
                          show_number(lock.spins), show_number(lock.sleeps),
                          show_time(lock.wait_ns)});
  }
  return table;
}

Table time_table(const Point& point, bool with_zeros) {
  constexpr double visible = 1e-4;
  Table table = {{{"where the clients' time went", Column::key}, {"share"}, {"", Column::bar}}};
  double rest = 1;
  for (const auto& [share, what] : waits_of(point)) {
    if (share > (with_zeros ? 0 : visible))
      table.rows.push_back({what, show_percent(share), show_bar(share)});
    rest -= share;
  }
  if (rest > 0) {
    table.rows.push_back({std::string(unaccounted_time), show_percent(rest), show_bar(rest)});
  }
  return table;
}

// Counts are exact here, since people check them against other tools.
Table metric_table(const Comparison& comparison, bool with_zeros) {
  Table table = {{{"metric", Column::key}, {"per trial"}, {"95% interval"}}};
  for (const auto& [name, value] : comparison.first().metrics) {
    const Unit unit = comparison.quantity(name).unit();
    if (!with_zeros && value == 0) continue;
    const bool is_count = unit == Unit::count && value == std::floor(value);
    const auto interval = comparison.first().intervals.find(name);
    const bool varies = value != 0 && interval != comparison.first().intervals.end() &&
                        interval->second.low < interval->second.high;
    table.rows.push_back({name,
                          is_count ? Scalar::of(value).text : show_in(unit, value),
                          {varies ? show_in(unit, interval->second.low) + " to " +
                                        show_in(unit, interval->second.high)
                                  : "",
                           Tone::faint}});
  }
  if (comparison.first().intervals.empty()) table.columns.back().heading.clear();
  return table;
}

}  // namespace

std::vector<std::pair<double, std::string>> waits_of(const Point& point) {
  std::vector<std::pair<double, std::string>> waits;
  for (const TimeShare& wait : point.client_time.value_or(std::vector<TimeShare>{})) {
    waits.emplace_back(
        wait.share,
        (wait.kind == TimeShare::Kind::event ? "waiting in " : "waiting for ") + name_of(wait));
  }
  return waits;
}

void add_point_in_depth(Document& document, const Comparison& comparison, bool with_zeros) {
  const Point& point = comparison.first();
  if (!point.throughput) return;
  document.table(headline(comparison, *point.throughput));
  document.table(lock_table(point, with_zeros));
  if (!waits_of(point).empty()) document.table(time_table(point, with_zeros));
  document.table(metric_table(comparison, with_zeros));
}

}  // namespace shmlab
