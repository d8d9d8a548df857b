#include "client/experiment/result.hpp"

#include <sys/utsname.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/statistics.hpp"
#include "client/native/host_files.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Trials = std::vector<const Trial*>;
using Figures = std::map<std::string, double>;

// Counts stay whole numbers, for readers that mind the difference.
Json number(double value) {
  const bool whole = value == std::floor(value) && std::abs(value) < 9e15;
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json describe_host() {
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
  return {{"cpu", cpu},
          {"cpus", allowed_cpus().size()},
          {"kernel", fmt::format("{} {}", system.sysname, system.release)},
          {"version", SHMLAB_VERSION},
          {"compiler", trim(compiler)},
          {"id", fmt::format("{:08x}", XXH32(system.nodename, strlen(system.nodename), 0))}};
}

double median_of(const Trials& trials, const std::function<double(const Trial&)>& figure) {
  std::vector<double> samples;
  for (const Trial* trial : trials) samples.push_back(figure(*trial));
  return median(samples);
}

Json median_figures(const Trials& trials, Figures Trial::*figures, bool absent_is_zero) {
  std::map<std::string, std::vector<double>> samples;
  for (const Trial* trial : trials) {
    for (const auto& [name, value] : trial->*figures) samples[name].push_back(value);
  }
  Json medians = Json::object();
  for (auto& [name, values] : samples) {
    if (absent_is_zero) values.resize(trials.size());
    medians[name] = number(median(values));
  }
  return medians;
}

Json median_locks(const Trials& trials) {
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
  Json list = locks;
  for (Json& lock : list) {
    for (Json& field : lock) field = field.is_number() ? number(field) : field;
  }
  return list;
}

Json median_latency(Trials trials) {
  std::erase_if(trials, [](const Trial* trial) { return trial->latency_ns.samples == 0; });
  const auto of = [&](double Percentiles::*field) {
    if (trials.empty()) return Json();
    return number(median_of(trials, [&](const Trial& trial) { return trial.latency_ns.*field; }));
  };
  return {{"p50", of(&Percentiles::p50)},
          {"p99", of(&Percentiles::p99)},
          {"p999", of(&Percentiles::p999)},
          {"max", of(&Percentiles::max)}};
}

Json throughput_of(const Trials& trials) {
  std::vector<double> rates;
  for (const Trial* trial : trials) {
    if (trial->seconds > 0) rates.push_back(static_cast<double>(trial->ops) / trial->seconds);
  }
  if (rates.empty()) return {{"median", nullptr}, {"low", nullptr}, {"high", nullptr}};
  const Estimate rate = trials.size() == 1 ? estimate_from_batches(rates[0], trials[0]->batch_rates)
                                           : estimate_from_trials(rates);
  return {{"median", rate.value},
          {"low", rate.low ? Json(*rate.low) : Json()},
          {"high", rate.high ? Json(*rate.high) : Json()}};
}

double fairness_of(const Trial& trial) {
  return jain_index({trial.client_ops.begin(), trial.client_ops.end()});
}

Json describe_trial(const Trial& trial, bool in_full) {
  Json json = {{"ops", trial.ops}, {"seconds", trial.seconds}};
  if (!trial.disturbance.empty()) json["disturbance"] = trial.disturbance;
  if (!in_full) return json;
  json["latency_ns"] = median_latency({&trial});
  json["fairness"] = fairness_of(trial);
  json["metrics"] = median_figures({&trial}, &Trial::metrics, false);
  return json;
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
  const Settings& settings = point.planned->settings;
  const bool failed = !point.trials.back().violations.empty();
  if (settings.has("repeat") && count < settings.count("repeat") && !failed) {
    warnings.push_back(
        fmt::format("interrupted after {} of {} trials", count, settings.count("repeat")));
  }
  return warnings;
}

// The settings in which a point may differ from its baseline although they are not strategies,
// because a step or a release set them. Each has the baseline's value, or null.
Json grouping_of(const Settings& point, const Settings& baseline) {
  Json patch = Json::object();
  const Json values = values_to_json(baseline);
  for (const Settings* side : {&point, &baseline}) {
    for (const auto& [name, value] : side->values()) {
      const bool same =
          point.has(name) && baseline.has(name) && point.value(name) == baseline.value(name);
      if (!same && !is_strategy(setting_named(name))) patch[name] = values.value(name, Json());
    }
  }
  return patch;
}

Json figure_of(const Published& figure) {
  return figure.value ? number(*figure.value) : Json(figure.text);
}

void add_scenario_fields(Json& json, const PlannedPoint& point, bool errored) {
  json["experiment"] = point.experiment;
  if (!point.label.empty()) json["label"] = point.label;
  if (point.label != point.step->label) return;
  if (point.step->wrong && !errored) json["wrong"] = true;
  for (const Published& figure : point.step->published) {
    const auto matches = [&](const Given& where) {
      return point.settings.text(where.name) == where.text;
    };
    if (std::ranges::all_of(figure.where, matches)) json["published"] = figure_of(figure);
  }
}

Json describe_point(const Measured& point, const Settings& baseline) {
  const Settings& settings = point.planned->settings;
  const Trial& last = point.trials.back();
  Trials trials;  // A trial that failed counts only if there is no other.
  for (const Trial& trial : point.trials) {
    if (trial.violations.empty() || point.trials.size() == 1) trials.push_back(&trial);
  }
  Json json = settings;
  json["throughput"] = throughput_of(trials);
  json["latency_ns"] = median_latency(trials);
  json["fairness"] = trials[0]->client_ops.empty() ? Json() : Json(median_of(trials, fairness_of));
  json["metrics"] = median_figures(trials, &Trial::metrics, false);
  json["locks"] = median_locks(trials);
  json["waits_ns"] = median_figures(trials, &Trial::waits_ns, true);
  json["violations"] = last.violations;
  json["warnings"] = warnings_of(point);
  for (const Trial* trial : trials)
    json["trials"].push_back(describe_trial(*trial, trials.size() > 1));
  int64_t processes = 0;
  for (const Role& role : settings.roles())
    processes += role.kind == RoleKind::idle ? 0 : role.count;
  json["processes"] = processes;
  json["position"] = point.position;
  // A wrong step may break an invariant, but that excuses no failure to run it.
  add_scenario_fields(json, *point.planned,
                      std::ranges::count(last.violations, "error", &Violation::kind) != 0);
  if (Json patch = grouping_of(settings, baseline); !patch.empty()) json["grouped_as"] = patch;
  for (const Strategy& strategy : all_strategies()) {
    if (!strategy.correct && settings.has(strategy.setting) &&
        settings.text(strategy.setting) == strategy.name) {
      json["wrong_strategies"].push_back(strategy.setting);
    }
  }
  const Trial& shown = last.violations.empty() ? point.trials.front() : last;
  for (const auto& [key, text] : shown.extra) json[key] = Json::parse(text);
  return json;
}

Json describe_experiment(const Experiment& experiment) {
  Json json = Json::object();
  const auto add = [&](const char* key, const auto& field) {
    if (!field.empty()) json[key] = field;
  };
  add("title", experiment.title);
  add("note", experiment.note);
  add("rank", experiment.rank);
  add("columns", experiment.columns);
  add("published_unit", experiment.published_unit);
  add("published_on", experiment.published_on);
  for (const Step& step : experiment.steps) {
    for (const Published& figure : step.published) {
      Json where = Json::object();
      for (const Given& entry : figure.where) where[entry.name] = entry.text;
      json["published"].push_back(
          {{"label", step.label}, {"where", where}, {"value", figure_of(figure)}});
    }
  }
  return json;
}

// Tells the shards of one comparison from those of another.
std::string fingerprint(const std::vector<PlannedPoint>& plan) {
  uint64_t hash = 0;
  for (const PlannedPoint& point : plan) {
    const std::string text = to_line(point.settings) + point.label;
    hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
  }
  return fmt::format("{:016x}", hash);
}

}  // namespace

Json make_result(const Scenario& scenario, const std::vector<PlannedPoint>& plan,
                 std::vector<Measured> measured, const Shard& shard,
                 const std::string& command_line) {
  Json result = {{"format", 1}, {"host", describe_host()}, {"command", command_line}};
  result.get_ref<Json::object_t&>().reserve(16);  // Growing would copy every point.
  if (!scenario.name.empty()) {
    result["scenario"] = {{"name", scenario.name},
                          {"title", scenario.title},
                          {"question", scenario.question},
                          {"source", scenario.source}};
  }
  if (shard.count > 1) {
    result["shard"] = {{"numbers", Json::array({shard.number})},
                       {"count", shard.count},
                       {"of", fingerprint(plan)}};
  }
  for (const Experiment& experiment : scenario.experiments) {
    result["experiments"].push_back(describe_experiment(experiment));
  }
  Json& points = result["points"] = Json::array();
  for (Measured& point : measured) {
    if (point.trials.empty()) continue;
    points.push_back(describe_point(point, plan[point.planned->baseline].settings));
    point.trials = {};
  }
  return result;
}

}  // namespace shmlab
