#include "client/experiment/baseline.hpp"

#include <deque>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// Hosts of one kind are accepted, because a CI job seldom gets the same machine twice.
std::string hardware_of(const Result& result, const Point& point) {
  if (point.engine != Engine::native) return "";
  const HostInfo& host = result.host_of(point);
  return fmt::format("{} with {} CPUs", host.cpu, host.cpus);
}

// What must agree for two points to be the same measurement. A setting that the older result has
// never heard of is passed over while it has its default.
std::vector<std::string> identity_of(const Result& result, const Point& point,
                                     const std::set<std::string>& old_names) {
  std::vector<std::string> identity = {hardware_of(result, point), point.workload,
                                       std::string(name_of(point.engine))};
  for (const auto& [name, value] : point.settings) {
    const Setting* setting = lookup_setting(name);
    const bool is_new =
        !old_names.contains(name) && setting != nullptr && is_default(*setting, value.text);
    if (!is_new && setting != &setting::repeat) identity.push_back(name + "=" + value.text);
  }
  return identity;
}

std::optional<Change> change_of(const Quantity& quantity, const Point& point, const Point& old) {
  const std::optional<double> before = quantity.of(old);
  if (point.failed() || old.failed() || !quantity.of(point) || !before) return {};
  if (quantity.better() == Better::neither) {
    throw UserError("{} cannot show a regression: neither more nor less of it is better",
                    quantity.name());
  }
  const Judgement judgement = judge_change(quantity, point, old);
  if (judgement.ratio && !judgement.ratio->low) {
    throw UserError("one trial cannot show a regression; measure both with --repeat 2 or more");
  }
  return Change{judgement, *before};
}

// "; its first has clients=2, not 4"
std::string first_difference(const Result& result, const Result& old) {
  if (result.points.empty() || old.points.empty()) return "";
  const SettingValues& now = result.points.front().settings;
  for (const auto& [name, value] : old.points.front().settings) {
    if (name != setting::repeat.name && now.contains(name) && now.at(name) != value)
      return fmt::format("; its first has {}={}, not {}", name, value.text, now.at(name).text);
  }
  return "";
}

// Names them by the settings in which the old points differ.
std::string warning_of_vanished(const Result& old, const std::set<const Point*>& matched,
                                const std::string& old_name) {
  constexpr size_t named_max = 5;
  std::map<std::string, std::set<std::string>> values;
  for (const Point& point : old.points) {
    for (const auto& [name, value] : point.settings) values[name].insert(value.text);
  }
  std::vector<std::string> names;
  for (const Point& point : old.points) {
    if (matched.contains(&point) || names.size() > named_max) continue;
    std::string text = point.workload;
    for (const auto& [name, value] : point.settings) {
      if (values[name].size() > 1) text += fmt::format(" {}={}", name, value.text);
    }
    names.push_back(names.size() < named_max ? text : "...");
  }
  return fmt::format("{} of the {} points of {} have vanished: {}",
                     old.points.size() - matched.size(), old.points.size(), old_name,
                     join(names, "; "));
}

}  // namespace

void compare_with_baseline(Result& result, const Result& old, const std::string& old_name) {
  std::set<std::string> old_names;
  for (const Point& point : old.points) {
    for (const auto& [name, value] : point.settings) old_names.insert(name);
  }
  std::map<std::vector<std::string>, std::deque<const Point*>> before;
  std::set<std::string> old_hardware;
  for (const Point& point : old.points) {
    old_hardware.insert(hardware_of(old, point));
    before[identity_of(old, point, old_names)].push_back(&point);
  }

  Result::Baseline baseline = {old_name};
  std::set<const Point*> matched;
  for (Point& point : result.points) {
    const std::string hardware = hardware_of(result, point);
    if (!hardware.empty() && !old_hardware.contains(hardware) && !old_hardware.empty()) {
      throw UserError("{} was not measured on {}, and different hosts cannot be compared", old_name,
                      hardware);
    }
    std::deque<const Point*>& matches = before[identity_of(result, point, old_names)];
    if (matches.empty()) continue;
    matched.insert(matches.front());
    const Point& earlier = *matches.front();
    // A point that has stopped keeping up must not pass as cheaper, or as not comparable.
    const bool by_work = fell_behind(point) || fell_behind(earlier) ||
                         (point.throughput && point.throughput->value == 0);
    point.change = change_of(by_work ? Quantity::throughput() : ranking_quantity(result, point),
                             point, earlier);
    if (matches.size() > 1) matches.pop_front();
    if (!point.change) continue;
    ++baseline.compared;
    baseline.regressions += point.change->verdict == Judgement::Outcome::slower ? 1 : 0;
  }

  const size_t count = result.points.size();
  if (baseline.compared == 0 && std::ranges::none_of(result.points, &Point::failed)) {
    if (matched.empty()) {
      throw UserError("{} has no point with the same settings to compare with{}", old_name,
                      first_difference(result, old));
    }
    throw UserError("no point can be judged against {}; see the warnings of both", old_name);
  }
  baseline.vanished = old.points.size() - matched.size();
  if (baseline.vanished > 0) result.warnings.push_back(warning_of_vanished(old, matched, old_name));
  if (baseline.compared < count) {
    result.warnings.push_back(fmt::format("{} of {} points could not be compared with {}",
                                          count - baseline.compared, count, old_name));
  }
  result.baseline = baseline;
}

}  // namespace shmlab
