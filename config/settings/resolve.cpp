#include "config/settings/resolve.hpp"

#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/general.hpp"
#include "config/settings/releases.hpp"

namespace shmlab {
namespace {

std::string label(const Given& entry) {
  return entry.origin.empty() ? "--" + entry.name : entry.origin + ": " + entry.name;
}

Engine engine_for(const std::vector<Given>& given) {
  Engine engine = Engine::native;
  for (const Given& entry : given) {
    if (entry.name == setting::machine.name) engine = engine_for_machine(entry.text);
  }
  return engine;
}

std::string why_not_taken(const Settings& settings, const Setting& setting) {
  if (!settings.has_workload()) return "on a daemon; give it to 'shmlab attach'";
  for (const Engine engine : {Engine::native, Engine::model, Engine::checker}) {
    if (is_among(settings_of(settings.workload(), engine), setting)) {
      return fmt::format("on the {} engine", name_of(settings.engine()));
    }
  }
  return fmt::format("on the workload '{}'", settings.workload().name);
}

void drop_idle_tunings(Draft& draft) {
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.tunings.empty() || draft.settings().uses(strategy)) continue;
    for (const Setting* tuning : strategy.tunings) {
      draft.drop(*tuning, fmt::format("without --{} {}", strategy.setting, strategy.name));
    }
  }
}

void refuse_native_only_strategies(const Settings& settings) {
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.native_only && settings.uses(strategy)) {
      throw UserError("{} '{}' is the system's own code, so it cannot run on the {}",
                      strategy.setting, strategy.name, name_of(settings.engine()));
    }
  }
}

// Each comes before those that it builds on.
std::vector<const Module*> modules_from_the_top(const Settings& settings) {
  std::vector<const Module*> modules(settings.modules().rbegin(), settings.modules().rend());
  modules.insert(modules.end(), {&check_module, &placement_module, &run_module});
  return modules;
}

}  // namespace

Engine engine_for_machine(std::string_view machine) {
  return lower_case(trim(machine)) == name_of(Engine::native) ? Engine::native : Engine::model;
}

Draft::Draft(const WorkloadSpec* workload, Engine engine, SettingList allowed,
             std::vector<Given> given)
    : settings_(workload, engine), allowed_(std::move(allowed)), given_(std::move(given)) {
  for (const Setting* setting : allowed_) {
    if (!setting->fallback.empty()) settings_.set(*setting, setting->fallback);
  }
  for (const Given& entry : given_) apply(entry);
  if (!settings_.has(setting::postgres)) return;
  for (const auto& [setting, value] : release_settings(settings_[setting::postgres])) {
    if (!is_among(allowed_, *setting) || this->given(*setting)) continue;
    settings_.set(*setting, value.text);
    chosen_.push_back(setting);
  }
}

void Draft::apply(const Given& entry) {
  const Setting* setting = lookup_setting(entry.name);
  if (setting == nullptr) {
    throw UserError("{}: unknown setting{}", label(entry), suggestion(entry.name, setting_names()));
  }
  try {
    parse_value(*setting, entry.text);
  } catch (const UserError& error) {
    throw UserError("{}: {}", label(entry), error.what());
  }
  if (is_among(allowed_, *setting)) {
    settings_.set(*setting, entry.text);
    chosen_.push_back(setting);
  } else if (entry.origin.empty() && setting->scope != Scope::command) {
    throw UserError("{} has no effect {}", label(entry), why_not_taken(settings_, *setting));
  }
}

bool Draft::given(const Setting& setting) const { return is_among(chosen_, setting); }

bool Draft::given_later(const Setting& setting, const Setting& other) const {
  const auto last = [&](const Setting& each) {
    return std::find(chosen_.rbegin(), chosen_.rend(), &each);
  };
  return last(setting) < last(other);
}

void Draft::suggest(const Setting& setting, std::string_view text) {
  if (is_among(allowed_, setting) && !given(setting)) settings_.set(setting, text);
}

void Draft::drop(const Setting& setting, std::string_view reason) {
  for (const Given& entry : given_) {
    if (entry.name == setting.name && entry.origin.empty()) {
      throw UserError("{} has no effect {}", label(entry), reason);
    }
  }
  settings_.erase(setting);
  std::erase(allowed_, &setting);
}

Settings resolve(const WorkloadSpec& workload, const std::vector<Given>& given, bool checking) {
  const Engine engine = checking ? Engine::checker : engine_for(given);
  Draft draft(&workload, engine, settings_of(workload, engine), given);
  if (checking) {
    draft.suggest(setting::clients, "3");
    draft.suggest(setting::ops, "2");
  }
  const std::vector<const Module*> modules = modules_from_the_top(draft.settings());
  for (const Module* module : modules) {
    if (module->defaults != nullptr) module->defaults(draft);
  }
  drop_idle_tunings(draft);
  if (engine != Engine::native) refuse_native_only_strategies(draft.settings());
  for (const Module* module : modules) {
    if (module->validate != nullptr) module->validate(draft.settings());
  }
  return draft.settings();
}

Settings resolve_segment(const std::vector<Given>& given) {
  SettingList allowed = {&setting::postgres};
  for (const Setting* setting : all_settings()) {
    if (belongs_to_segment(*setting)) allowed.push_back(setting);
  }
  Draft draft(nullptr, Engine::native, allowed, given);
  draft.suggest(setting::max_backends, "2048");
  drop_idle_tunings(draft);
  for (const Module* module : modules_from_the_top(draft.settings())) {
    const auto is_own = [&](const WorkloadSpec* workload) { return module == &workload->module; };
    if (module->validate == nullptr || std::ranges::any_of(all_workloads(), is_own)) continue;
    module->validate(draft.settings());
  }
  return draft.settings();
}

Settings resolve_attached(const WorkloadSpec& workload, const std::vector<Given>& given,
                          const Settings& daemon) {
  if (workload.is_external()) throw UserError("{} cannot attach to a daemon", workload.name);
  // A release names segment strategies too, and they must agree with the daemon's as well.
  const Draft asked(&workload, Engine::native, settings_of(workload, Engine::native), given);
  if (engine_for(given) != Engine::native) {
    throw UserError(
        "attach runs real processes, and cannot predict for a machine; give --machine native");
  }
  std::vector<Given> inherited;
  for (const auto& [setting, value] : daemon.values()) {
    if (!belongs_to_segment(*setting)) continue;
    if (asked.given(*setting) && asked.settings().value(*setting) != value) {
      throw UserError("{} is {} in the daemon, not {}; start another daemon to change it",
                      setting->name, value.text, asked.settings().text(*setting));
    }
    inherited.push_back({std::string(setting->name), value.text, "the daemon"});
  }
  inherited.push_back({std::string(setting::repeat.name), "1", "attach"});
  inherited.insert(inherited.end(), given.begin(), given.end());
  return resolve(workload, inherited);
}

}  // namespace shmlab
