#include "client/experiment/assemble.hpp"

#include <sys/utsname.h>
#include <xxhash.h>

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

Figures median_figures(const Trials& trials, Figures Trial::*figures, bool absent_is_zero) {
  std::map<std::string, std::vector<double>> samples;
  for (const Trial* trial : trials) {
    for (const auto& [name, value] : trial->*figures) samples[name].push_back(value);
  }
  Figures medians;
  for (auto& [name, values] : samples) {
    if (absent_is_zero) values.resize(trials.size());
    medians[name] = median(values);
  }
  return medians;
}

std::vector<LockUse> median_locks(const Trials& trials) {
  std::map<std::string, std::vector<LockUse>> uses;
  for (const Trial* trial : trials) {
    for (const LockUse& lock : trial->locks) uses[lock.name].push_back(lock);
  }
  std::vector<LockUse> locks;
  for (const auto& [name, each] : uses) {
    LockUse& lock = locks.emplace_back(LockUse{name});
    for (const auto field : {&LockUse::acquires, &LockUse::contended, &LockUse::spins,
                             &LockUse::sleeps, &LockUse::wait_ns, &LockUse::spinlock_wait_ns}) {
      std::vector<double> samples(trials.size());
      for (size_t i = 0; i < each.size(); ++i) samples[i] = each[i].*field;
      lock.*field = median(samples);
    }
  }
  std::erase_if(locks, [](const LockUse& lock) { return lock.acquires + lock.wait_ns == 0; });
  std::ranges::stable_sort(locks, std::greater{}, &LockUse::wait_ns);
  return locks;
}

Readings median_readings(const Trials& trials) {
  Readings readings = {.metrics = median_figures(trials, &Trial::metrics, false)};
  for (const Latency::Level& level : Latency::levels()) {
    std::vector<double> times;
    for (const Trial* trial : trials) {
      if (trial->latency_ns.samples > 0) times.push_back(trial->latency_ns.*level.source);
    }
    if (!times.empty()) readings.latency_ns.*level.time = median(times);
  }
  std::vector<double> indices;
  for (const Trial* trial : trials) {
    indices.push_back(jain_index({trial->client_ops.begin(), trial->client_ops.end()}));
  }
  if (!trials.front()->client_ops.empty()) readings.fairness = median(indices);
  return readings;
}

std::optional<Estimate> throughput_of(const Trials& trials) {
  std::vector<double> rates;
  for (const Trial* trial : trials) {
    if (trial->seconds > 0) rates.push_back(static_cast<double>(trial->ops) / trial->seconds);
  }
  if (rates.empty()) return {};
  return trials.size() == 1 ? estimate_from_batches(rates[0], trials[0]->batch_rates)
                            : estimate_from_trials(rates);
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
  const size_t count = point.trials.size();
  if (!disturbances.empty()) {
    warnings.push_back(fmt::format("{} of {} trials were disturbed{}: {}", disturbances.size(),
                                   count, point.reruns > 0 ? ", even when run again" : "",
                                   disturbances.front()));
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
  Point point = {median_readings(trials)};
  point.throughput = throughput_of(trials);
  point.locks = median_locks(trials);
  point.waits_ns = median_figures(trials, &Trial::waits_ns, true);
  point.violations = measured.trials.back().violations;
  point.warnings = warnings_of(measured);
  for (const Trial* trial : trials) {
    point.trials.push_back({trials.size() > 1 ? median_readings({trial}) : Readings{},
                            static_cast<double>(trial->ops), trial->seconds, trial->disturbance});
  }
  point.position = measured.position;
  add_plan(point, *measured.planned);

  const Trial& shown = point.failed() ? measured.trials.back() : measured.trials.front();
  point.prediction = shown.prediction;
  point.check = shown.check;
  for (const auto& [key, list] : shown.lists) point.others[key] = as_json(list);
  return point;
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
    result.points.push_back(point_of(point));
    point.trials = {};
  }
  return result;
}

}  // namespace shmlab
