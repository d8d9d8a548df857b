#include "config/settings/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "config/base/errors.hpp"
#include "config/base/paths.hpp"
#include "config/base/text.hpp"
#include "config/files/toml_file.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/flags.hpp"
#include "config/settings/wait_events.hpp"

namespace shmlab {
namespace {

namespace fs = std::filesystem;

constexpr size_t experiments_max = 1000;

const std::vector<std::string> structure_keys = {
    "title",        "question",  "source", "experiment", "step",    "label",
    "wrong",        "published", "note",   "workload",   "engines", "published-unit",
    "published-on", "native",    "model",  "check"};

std::optional<Engine> engine_of_key(std::string_view key) {
  if (key == "native") return Engine::native;
  if (key == "model") return Engine::model;
  if (key == "check" || key == "checker") return Engine::checker;
  return {};
}

class Reader {
 public:
  explicit Reader(const std::string& path) : folder_(fs::path(path).parent_path()) {}

  Scenario scenario(const toml::table& table) const {
    Scenario scenario;
    Experiment common;
    std::vector<const toml::table*> experiments;
    for (const TomlEntry& entry : entries_of(table)) {
      if (entry.key == "title") {
        scenario.title = entry.text();
      } else if (entry.key == "question") {
        scenario.question = entry.text();
      } else if (entry.key == "source") {
        scenario.source = entry.text();
      } else if (entry.key == "experiment") {
        experiments = entry.tables();
        if (experiments.size() > experiments_max) entry.refuse("the limit is 1000");
      } else {
        read_experiment_key(entry, common);
      }
    }
    scenario.flat = experiments.empty();
    if (scenario.flat) scenario.experiments.push_back(common);
    for (const toml::table* each : experiments) {
      Experiment& experiment = scenario.experiments.emplace_back(common);
      for (const TomlEntry& entry : entries_of(*each)) read_experiment_key(entry, experiment);
    }
    for (Experiment& experiment : scenario.experiments) {
      if (experiment.steps.empty()) experiment.steps.emplace_back();
    }
    return scenario;
  }

  Axis axis(const TomlEntry& entry) const {
    const Setting* setting = lookup_setting_loosely(entry.key);
    if (setting == nullptr) {
      if (std::ranges::count(structure_keys, entry.key) != 0) entry.refuse("does not belong here");
      std::vector<std::string> keys = setting_names();
      keys.insert(keys.end(), structure_keys.begin(), structure_keys.end());
      entry.refuse_unknown(keys);
    }
    std::vector<std::string> texts = entry.texts();
    if (entry.value.is_string() && setting->type != Type::file) {
      texts = split_list(*setting, entry.text());
    }
    // A file that lies beside the scenario is found from anywhere.
    for (std::string& text : texts) {
      std::error_code ignored;
      if (setting->takes_files() && !text.empty() && fs::exists(folder_ / text, ignored)) {
        text = folder_ / text;
      }
    }
    return make_axis(std::string(setting->name), texts, entry.origin);
  }

 private:
  void read_setting(const TomlEntry& entry, std::string& workload, std::vector<Axis>& axes) const {
    const std::optional<Engine> engine = engine_of_key(entry.key);
    if (entry.key == "workload") {
      workload = lower_case(trim(entry.text()));
      if (lookup_workload(workload) != nullptr) return;
      entry.refuse(
          fmt::format("unknown workload '{}'{}", workload, suggestion(workload, workload_names())));
    }
    if (!engine) return axes.push_back(point_axis(entry));
    for (const toml::table* table : entry.tables()) {
      for (const TomlEntry& inner : entries_of(*table)) {
        if (inner.key == setting::machine.name)
          inner.refuse("chooses the engine, so it cannot depend on it");
        axes.push_back(point_axis(inner));
        axes.back().engine = engine;
      }
    }
  }

  Axis point_axis(const TomlEntry& entry) const {
    const Setting* setting = lookup_setting(entry.key);
    if (setting != nullptr && setting->scope == Scope::command) {
      entry.refuse("belongs on the command line");
    }
    return axis(entry);
  }

  void read_experiment_key(const TomlEntry& entry, Experiment& experiment) const {
    const std::map<std::string_view, std::string*> texts = {
        {"title", &experiment.title},
        {"note", &experiment.note},
        {"rank", &experiment.rank},
        {"published-unit", &experiment.published_unit},
        {"published-on", &experiment.published_on}};
    if (const auto text = texts.find(entry.key); text != texts.end()) {
      *text->second = entry.text();
    } else if (entry.key == "columns") {
      experiment.columns = entry.texts();
    } else if (entry.key == "engines") {
      experiment.engines.clear();
      for (const std::string& name : entry.texts()) {
        const std::optional<Engine> engine = engine_of_key(lower_case(name));
        if (!engine) entry.refuse("the values are native, model and check");
        experiment.engines.push_back(*engine);
      }
    } else if (entry.key == "step") {
      experiment.steps.clear();
      for (const toml::table* table : entry.tables()) {
        experiment.steps.push_back(step(*table, experiment.steps.size() + 1));
      }
    } else {
      read_setting(entry, experiment.workload, experiment.axes);
    }
  }

  ScenarioStep step(const toml::table& table, size_t number) const {
    ScenarioStep step = {.label = fmt::format("step {}", number)};
    for (const TomlEntry& entry : entries_of(table)) {
      if (entry.key == "label") {
        step.label = entry.text();
      } else if (entry.key == "wrong") {
        if (!entry.value.is_boolean()) entry.refuse("expected true or false");
        step.wrong = entry.value.value_or(false);
      } else if (entry.key != "published") {
        read_setting(entry, step.workload, step.axes);
      } else if (entry.value.is_value()) {
        read_figure(entry, step.published.emplace_back());
      } else {
        for (const toml::table* each : entry.tables()) {
          step.published.push_back(published(*each, entry));
        }
      }
    }
    return step;
  }

  static void read_figure(const TomlEntry& entry, Published& figure) {
    figure.value = entry.value.value<double>();
    if (!figure.value) figure.text = entry.text();
    if (!std::isfinite(figure.value.value_or(0))) entry.refuse("expected a finite number");
  }

  Published published(const toml::table& table, const TomlEntry& list) const {
    Published figure;
    for (const TomlEntry& entry : entries_of(table)) {
      if (entry.key == "value") {
        read_figure(entry, figure);
        continue;
      }
      const Axis where = point_axis(entry);
      if (where.values.size() != 1) entry.refuse("a published figure is for one value");
      figure.where.push_back({where.name, where.values.front(), where.origin});
    }
    if (!figure.value && figure.text.empty()) list.refuse("each figure needs a 'value'");
    return figure;
  }

  fs::path folder_;
};

// "A..B" doubles from A, and ends with B. Any other text is itself.
std::vector<std::string> values_in_range(const Setting& setting, const std::string& text) {
  const size_t dots = text.find("..");
  const std::array numeric = {Type::count, Type::percent,    Type::number, Type::time,
                              Type::size,  Type::size_range, Type::pages};
  if (dots == text.npos || std::ranges::count(numeric, setting.type) == 0)
    return {parse_value(setting, text).text};
  const Value first = parse_value(setting, text.substr(0, dots));
  const Value last = parse_value(setting, text.substr(dots + 2));
  if (first.real <= 0) throw UserError("the range '{}' doubles, so it cannot start at 0", text);
  if (last.real < first.real) throw UserError("the range '{}' runs backwards", text);
  std::vector<std::string> values;
  for (double value = first.real; value < last.real; value *= 2) {
    values.push_back(
        parse_value(setting, fmt::format("{}{}", value, setting.type == Type::time ? "ns" : ""))
            .text);
  }
  values.push_back(last.text);
  return values;
}

Scenario read_scenario(const std::string& path, const std::string& name) {
  Scenario scenario = Reader(path).scenario(read_toml_file(path));
  scenario.name = name;
  for (Experiment& experiment : scenario.experiments) {
    for (ScenarioStep& step : experiment.steps) {
      if (step.workload.empty()) step.workload = experiment.workload;
      if (!step.workload.empty()) continue;
      throw UserError("{}: no workload is named; add a line such as: workload = \"lock\"", path);
    }
  }
  return scenario;
}

}  // namespace

Axis make_axis(const std::string& name, const std::vector<std::string>& texts,
               const std::string& origin) {
  const Setting& setting = setting_named(name);
  Axis axis = {.name = name, .origin = origin};
  try {
    if (texts.empty()) throw UserError("the list is empty");
    if (setting.type == Type::assignments) return axis.values = assignment_product(texts), axis;
    for (const std::string& text : texts) {
      axis.given_as_size |=
          setting.type == Type::pages && lower_case(text).find_first_of("bkmgt") != text.npos;
      const std::vector<Strategy> strategies = strategies_of(name);
      const bool means_all = lower_case(text) == "all" && !strategies.empty() &&
                             std::ranges::count(strategies, "all", &Strategy::name) == 0;
      if (!means_all)
        std::ranges::copy(values_in_range(setting, text), std::back_inserter(axis.values));
      for (const Strategy& strategy : strategies) {
        if (means_all && strategy.correct) axis.values.emplace_back(strategy.name);
      }
    }
  } catch (const UserError& error) {
    throw UserError("{}{}: {}", origin.empty() ? "--" : origin + ": ", name, error.what());
  }
  return axis;
}

std::vector<std::string> data_file_names(std::string_view kind) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(data_folder(kind), ignored)) {
    if (file.path().extension() == ".toml") names.push_back(file.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

Scenario load_scenario(const std::string& what) {
  const std::string name = lower_case(what);
  if (lookup_workload(name) != nullptr) {
    return {.experiments = {{.workload = name, .steps = {{.workload = name}}}}};
  }
  std::vector<std::string> names = data_file_names("studies");
  if (std::ranges::count(names, name) != 0) {
    return read_scenario(data_folder("studies") + "/" + name + ".toml", name);
  }
  std::error_code ignored;
  if (what == "-" || what.find_first_of("./") != what.npos || fs::exists(what, ignored)) {
    return read_scenario(what, what);
  }
  if (const WaitEvent* event = lookup_wait_event(what))
    return read_scenario(event->scenario_path(), event->full_name());
  for (const std::string& workload : workload_names()) names.push_back(workload);
  const std::string hint = suggestion(what, names);
  throw UserError("'{}' is not a workload, a study or a file{}", what,
                  hint.empty() ? "; see 'shmlab list'" : hint);
}

std::vector<Given> load_daemon_file(const std::string& path) {
  const toml::table table = read_toml_file(path);
  std::vector<Given> given;
  for (const TomlEntry& entry : entries_of(table)) {
    if (entry.key == "workload") continue;  // One file may serve both shmlabd and shmlab attach.
    const Axis axis = Reader(path).axis(entry);
    if (axis.values.size() == 1) {
      given.push_back({axis.name, axis.values.front(), axis.origin});
    } else if (setting_named(axis.name).scope == Scope::command ||
               belongs_to_segment(setting_named(axis.name))) {
      entry.refuse("a daemon takes one value, not a list");
    }
  }
  return given;
}

}  // namespace shmlab
