// One point: its rates, its locks and where the time went.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/report/figures.hpp"
#include "client/report/metric.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

Table headline(const Comparison& comparison) {
  const Json& point = comparison.first();
  const Json& rate = point.at("throughput");
  std::string throughput = fmt::format("{} ops/s", show_number(rate.at("median")));
  if (!rate.value("low", Json()).is_null()) {
    throughput += fmt::format(" (95% interval {} to {})", show_number(rate.at("low")),
                              show_number(rate.at("high")));
  }
  Table table = {{{"", Column::key}, {"", Column::text}}};
  table.rows.push_back({comparison.is_on("model") ? "predicted throughput" : "throughput",
                        {throughput, Tone::strong}});
  std::vector<std::string> latencies;
  for (const auto& [name, time] : point.at("latency_ns").items()) {
    if (time.is_number()) latencies.push_back(name + " " + show_time(time));
  }
  if (!latencies.empty()) table.rows.push_back({"latency", join(latencies)});
  for (const char* name : {"fairness", "cpu/s", "cpu", "hit-ratio"}) {
    const Metric metric(name);
    if (const auto value = metric.of(point))
      table.rows.push_back({metric.heading(), metric.show(*value)});
  }
  return table;
}

Table lock_table(const Json& point) {
  Table table = {
      {{"lock", Column::key}, {"acquires"}, {"contended"}, {"spins"}, {"sleeps"}, {"waited"}}};
  for (const Json& each : point.at("locks")) {
    const auto lock = each.get<LockUse>();
    table.rows.push_back({lock.name, show_number(lock.acquires),
                          lock.acquires > 0 ? show_percent(lock.contended / lock.acquires) : "-",
                          show_number(lock.spins), show_number(lock.sleeps),
                          show_time(lock.wait_ns)});
  }
  return table;
}

Table time_table(const Json& point) {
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
Table metric_table(const Json& point) {
  Table table = {{{"metric", Column::key}, {"per trial"}}};
  for (const auto& [name, value] : point.at("metrics").items()) {
    if (!value.is_number()) continue;
    const Metric metric(name);
    const std::string rounded = metric.show(value);
    const bool count = value.is_number_integer() && rounded == show_number(value);
    table.rows.push_back({name, count ? value.dump() : rounded});
  }
  return table;
}

}  // namespace

std::vector<std::pair<double, std::string>> waits_of(const Json& point) {
  std::vector<std::pair<double, std::string>> waits;
  for (const Json& each : point.at("locks")) {
    const auto lock = each.get<LockUse>();
    waits.emplace_back(lock.wait_ns - lock.spinlock_wait_ns, "waiting for " + lock.name);
    waits.emplace_back(lock.spinlock_wait_ns, "waiting for " + lock.name + "'s spinlock");
  }
  const Json others = point.value("waits_ns", Json::object());
  for (const auto& [event, time] : others.items()) waits.emplace_back(time, "waiting in " + event);
  std::ranges::sort(waits, std::greater{});
  for (auto& wait : waits) wait.first = share_of_time(point, wait.first);
  return waits;
}

void add_point_in_depth(Document& document, const Comparison& comparison) {
  const Json& point = comparison.first();
  if (comparison.rows().size() != 1 || comparison.is_on("checker")) return;
  if (!Metric("throughput").of(point)) return;
  document.table(headline(comparison));
  document.table(lock_table(point));
  document.table(time_table(point));
  document.table(metric_table(point));
}

}  // namespace shmlab
