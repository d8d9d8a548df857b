#include "client/experiment/assemble.hpp"

#include <sys/utsname.h>
#include <xxhash.h>

#include "client/experiment/centre.hpp"
#include "client/experiment/quantity.hpp"
#include "client/experiment/settling.hpp"
#include "client/experiment/sizing.hpp"
#include "client/native/host_files.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Trials = std::vector<const Trial*>;

HostInfo describe_host() {
  utsname system = {};
  uname(&system);
  std::string cpu = system.machine;
  const std::string info = read_kernel_file("/proc/cpuinfo");
  if (const size_t key = info.find("model name"); key != std::string::npos) {
    const size_t start = info.find(':', key) + 1;
    cpu = trim(std::string_view(info).substr(start, info.find('\n', start) - start));
  }
#ifdef __clang__
  const std::string compiler = "clang " __clang_version__;
#else
  const std::string compiler = "gcc " __VERSION__;
#endif
  return {.cpu = cpu,
          .cpus = allowed_cpus().size(),
          .kernel = fmt::format("{} {}", system.sysname, system.release),
          .version = SHMLAB_VERSION,
          .compiler = std::string(trim(compiler)),
          .id = fmt::format("{:08x}", XXH32(system.nodename, strlen(system.nodename), 0))};
}

std::vector<std::string> warnings_of(const Measured& point) {
  std::vector<std::string> warnings = point.notes;
  std::vector<std::string> disturbances;
  for (const Trial& trial : point.trials) {
    if (!trial.disturbance.empty()) disturbances.push_back(trial.disturbance);
    for (const std::string& warning : trial.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
  }
  const auto huge_bytes = [](const Trial& trial) {
    return trial.placement.value_or(Placement{}).huge_page_bytes;
  };
  const auto differs = [&](const Trial& trial) {
    return trial.placement && huge_bytes(trial) != huge_bytes(point.trials.front());
  };
  if (std::ranges::any_of(point.trials, differs)) {
    warnings.emplace_back(
        "the kernel gave its trials different numbers of huge pages; set huge-pages to on or off");
  }
  const size_t count = point.trials.size();
  if (!disturbances.empty()) {
    warnings.push_back(fmt::format("{} of {} trials were disturbed ({} run again): {}",
                                   disturbances.size(), count, point.reruns, disturbances.front()));
  }
  const size_t wanted = point.planned->settings.value_or(setting::repeat, 1);
  if (count < wanted && point.trials.back().violations.empty()) {
    warnings.push_back(fmt::format("interrupted after {} of {} trials", count, wanted));
  }
  return warnings;
}

Scalar figure_of(const Published& figure) {
  return figure.value ? Scalar::of(*figure.value) : Scalar{figure.text};
}

void add_plan(Point& point, const PlannedPoint& planned) {
  const Settings& settings = planned.settings;
  point.workload = settings.workload().name;
  point.engine = settings.engine();
  point.settings = values_of(settings);
  point.given_as_size = planned.given_as_size;
  point.grouped_as = planned.group.grouped_as;
  uint64_t processes = 0;
  for (const Role& role : settings.roles())
    processes += role.kind == RoleKind::idle ? 0 : role.count;
  point.processes = processes;
  for (const Strategy& strategy : all_strategies()) {
    if (!strategy.correct && settings.uses(strategy))
      point.wrong_strategies.emplace_back(strategy.setting);
  }

  point.experiment = planned.experiment;
  point.label = planned.label;
  if (planned.label != planned.step->label) return;
  // A wrong step may break an invariant, but that excuses no failure to run it.
  point.wrong =
      planned.step->wrong &&
      std::ranges::count(point.violations, Violation::could_not_run, &Violation::kind) == 0;
  const auto matches = [&](const Given& where) {
    const Setting& setting = setting_named(where.name);
    return settings.has(setting) ? settings.text(setting) == where.text
                                 : is_default(setting, where.text);
  };
  for (const Published& figure : planned.step->published) {
    if (std::ranges::all_of(figure.where, matches)) point.published = figure_of(figure);
  }
}

Point point_of(const Measured& measured) {
  Trials trials;  // A trial that failed counts only if there is no other.
  for (const Trial& trial : measured.trials) {
    if (trial.violations.empty() || measured.trials.size() == 1) trials.push_back(&trial);
  }
  const Engine engine = measured.planned->settings.engine();
  const Centre centre(trials, engine);
  Point point = {centre.readings()};
  point.throughput = centre.throughput();
  point.locks = centre.locks();
  point.waits_ns = centre.waits();
  if (point.throughput) point.client_time = centre.client_time();
  point.prediction = centre.prediction();
  point.unsettled = unsettled_in(trials);
  point.violations = measured.trials.back().violations;
  point.warnings = warnings_of(measured);
  for (const Trial* trial : trials) {
    point.trials.push_back({trials.size() > 1 ? Centre({trial}, engine).readings() : Readings{},
                            static_cast<double>(trial->ops), trial->seconds, trial->disturbance});
  }
  point.position = measured.position;
  add_plan(point, *measured.planned);
  add_sizing(point, measured);

  const Trial& shown = point.failed() ? measured.trials.back() : measured.trials.front();
  point.chose_its_length = shown.settling && shown.settling->chose_its_length;
  point.placement = shown.placement;
  point.check = shown.check;
  for (const auto& [key, list] : shown.lists) point.others[key] = as_json(list);
  return point;
}

void add_intervals(Point& point, const Result& result) {
  std::vector<std::string> names = names_of(Latency::levels());
  names.emplace_back("fairness");
  for (const auto& [name, value] : point.metrics) names.push_back(name);
  for (const std::string& name : names) {
    const Quantity named(name, result, point);
    const Quantity quantity = named.comparable_in(result, point);
    const std::optional<Estimate> estimate = quantity.estimate(point);
    if (!estimate || !estimate->low || !estimate->high) continue;
    Interval interval = {*estimate->low, *estimate->high};
    // The rule of three: what no trial saw may still happen three times in as many again.
    if (interval.high == 0 && named.unit() == Unit::count) {
      interval.high = 3 / static_cast<double>(point.trials.size()) /
                      (quantity.name() == name ? 1 : point.seconds());
    }
    point.intervals[quantity.name()] = interval;
  }
}

ExperimentInfo info_of(const Experiment& experiment) {
  ExperimentInfo info = {.title = experiment.title,
                         .note = experiment.note,
                         .rank = experiment.rank,
                         .columns = experiment.columns,
                         .published_unit = experiment.published_unit,
                         .published_on = experiment.published_on};
  for (const ScenarioStep& step : experiment.steps) {
    for (const Published& figure : step.published) {
      SettingValues where;
      for (const Given& entry : figure.where) where[entry.name] = {entry.text};
      info.published.push_back({step.label, std::move(where), figure_of(figure)});
    }
  }
  return info;
}

std::string fingerprint(const std::vector<PlannedPoint>& plan) {
  uint64_t hash = 0;
  for (const PlannedPoint& point : plan) {
    const std::string text = fmt::format("{} {} {}", point.settings.spelt(),
                                         name_of(point.settings.engine()), point.label);
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

Result make_result(const Scenario& scenario, const std::vector<PlannedPoint>& plan,
                   std::vector<Measured> measured, const Shard& shard,
                   const std::string& command_line) {
  Result result = {.host = describe_host(), .commands = {command_line}};
  if (!scenario.name.empty())
    result.scenario = {scenario.name, scenario.title, scenario.question, scenario.source};
  if (shard.count > 1) result.shard = {{shard.number}, shard.count, fingerprint(plan)};
  for (const Experiment& experiment : scenario.experiments)
    result.experiments.push_back(info_of(experiment));
  for (Measured& point : measured) {
    if (point.trials.empty()) continue;
    const WorkloadSpec& workload = point.planned->settings.workload();
    WorkloadInfo& info =
        result.workloads.try_emplace(std::string(workload.name), WorkloadInfo::of(workload))
            .first->second;
    info.declare(point.trials.front().declared);
    Point& added = result.points.emplace_back(point_of(point));
    if (added.trials.size() > 1) add_intervals(added, result);
    point.trials = {};
  }
  return result;
}

}  // namespace shmlab
