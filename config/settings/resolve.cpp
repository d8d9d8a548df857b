#include "config/settings/resolve.hpp"

#include <algorithm>

#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/releases.hpp"

namespace shmlab {
namespace {

std::string label(const Given& entry) {
  return entry.origin.empty() ? "--" + entry.name : entry.origin + ": " + entry.name;
}

Engine engine_for(const std::vector<Given>& given, bool checking) {
  if (checking) return Engine::checker;
  Engine engine = Engine::native;
  for (const Given& entry : given) {
    if (entry.name != "machine") continue;
    engine = lower_case(trim(entry.text)) == "native" ? Engine::native : Engine::model;
  }
  return engine;
}

std::string why_not_taken(const Settings& settings, std::string_view name) {
  if (!settings.has_workload()) return "on a daemon; give it to 'shmlab attach'";
  for (const Engine engine : {Engine::native, Engine::model, Engine::checker}) {
    const Names names = settings_of(settings.workload(), engine);
    if (std::ranges::find(names, name) != names.end()) {
      return fmt::format("on the {} engine", name_of(settings.engine()));
    }
  }
  return fmt::format("on the workload '{}'", settings.workload().name);
}

// A run is bounded by `ops`, by `duration` or by its input, and only by one of them.
void settle_length(Draft& draft, const std::vector<Given>& given) {
  std::string_view bound;  // The last one given: flags follow files.
  for (const Given& entry : given) {
    if (entry.name == "ops" || entry.name == "duration") bound = entry.name;
  }
  const Settings& settings = draft.settings();
  if (draft.checking()) return;
  if (bound == "duration") {
    draft.drop("ops", "together with --duration");
  } else if (settings.has("ops")) {
    draft.drop("duration", "together with --ops");
  } else if (const auto finite = settings.workload().finite;
             settings.engine() == Engine::model || (finite != nullptr && finite(settings))) {
    draft.drop("duration", "");
  }
  if (settings.finite()) draft.suggest("warmup", "0");
  if (settings.engine() == Engine::model) {
    draft.suggest("repeat", "1");
    if (!draft.given("warmup") && !settings.finite()) draft.drop("warmup", "");
  }
}

void refuse_native_only_strategies(const Settings& settings) {
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.native_only && settings.has(strategy.setting) &&
        settings.text(strategy.setting) == strategy.name) {
      throw UserError("{} '{}' is the system's own code, so it cannot run on the {}",
                      strategy.setting, strategy.name, name_of(settings.engine()));
    }
  }
}

void validate_segment(const Settings& settings) {
  for (const Area& area : areas()) {
    if (area.validate_segment != nullptr) area.validate_segment(settings);
  }
}

void validate(const Settings& settings) {
  if (settings.engine() != Engine::native) refuse_native_only_strategies(settings);
  validate_segment(settings);
  if (settings.workload().validate != nullptr) settings.workload().validate(settings);
  const int64_t slots = settings.has("max-backends")
                            ? settings.integer("max-backends")
                            : parse_count(setting_named("max-backends").max);
  if (settings.backend_count() > slots) {
    throw UserError("this run needs {} process slots, but max-backends allows {}",
                    settings.backend_count(), slots);
  }
}

}  // namespace

Draft::Draft(const WorkloadSpec* workload, Engine engine, Names allowed, std::vector<Given> given)
    : settings_(workload, engine), allowed_(std::move(allowed)), given_(std::move(given)) {
  for (const std::string_view name : allowed_) {
    const Setting& setting = setting_named(name);
    if (!setting.fallback.empty()) settings_.set(name, setting.fallback);
  }
  for (const Given& entry : given_) apply(entry);
  if (!settings_.has("postgres")) return;
  for (const auto& [name, text] : release_settings(settings_.text("postgres"))) {
    if (!allows(name) || this->given(name)) continue;
    settings_.set(name, text);
    chosen_.push_back(name);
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
  if (allows(entry.name)) {
    settings_.set(entry.name, entry.text);
    chosen_.push_back(setting->name);
  } else if (entry.origin.empty() && setting->scope != Scope::command) {
    throw UserError("{} has no effect {}", label(entry), why_not_taken(settings_, entry.name));
  }
}

bool Draft::allows(std::string_view name) const {
  return std::ranges::find(allowed_, name) != allowed_.end();
}

bool Draft::given(std::string_view name) const {
  return std::ranges::find(chosen_, name) != chosen_.end();
}

void Draft::suggest(std::string_view name, std::string_view text) {
  if (allows(name) && !given(name)) settings_.set(name, text);
}

void Draft::drop(std::string_view name, std::string_view reason) {
  for (const Given& entry : given_) {
    if (entry.name == name && entry.origin.empty()) {
      throw UserError("{} has no effect {}", label(entry), reason);
    }
  }
  settings_.erase(name);
  std::erase(allowed_, name);
}

Settings resolve(const WorkloadSpec& workload, const std::vector<Given>& given, bool checking) {
  const Engine engine = engine_for(given, checking);
  Draft draft(&workload, engine, settings_of(workload, engine), given);
  if (checking) {
    draft.suggest("clients", "3");
    draft.suggest("ops", "2");
  }
  if (workload.defaults != nullptr) workload.defaults(draft);
  if (checking) check_defaults(draft);
  settle_length(draft, given);
  if (draft.given("stall")) draft.suggest("stalls", "10");
  if (draft.given("stalls")) draft.suggest("stall", "1ms");
  validate(draft.settings());
  return draft.settings();
}

Settings resolve_segment(const std::vector<Given>& given) {
  Names allowed = {"postgres"};
  for (const Area& area : areas()) {
    for (const Setting& setting : area.settings) {
      if (setting.scope == Scope::segment) allowed.push_back(setting.name);
    }
  }
  Draft draft(nullptr, Engine::native, allowed, given);
  draft.suggest("max-backends", "2048");
  validate_segment(draft.settings());
  return draft.settings();
}

Settings resolve_attached(const WorkloadSpec& workload, const std::vector<Given>& given,
                          const Settings& daemon) {
  // A release names segment strategies too, and they must agree with the daemon's as well.
  const Draft asked(&workload, Engine::native, settings_of(workload, Engine::native), given);
  if (engine_for(given, false) != Engine::native) {
    throw UserError("--machine cannot be used with attach: a daemon's clients are real processes");
  }
  std::vector<Given> inherited;
  for (const auto& [name, value] : daemon.values()) {
    if (setting_named(name).scope != Scope::segment) continue;
    if (asked.given(name) && asked.settings().value(name) != value) {
      throw UserError("{} is {} in the daemon, not {}; start another daemon to change it", name,
                      value.text, asked.settings().text(name));
    }
    inherited.push_back({name, value.text, "the daemon"});
  }
  inherited.push_back({"repeat", "1", "attach"});
  inherited.insert(inherited.end(), given.begin(), given.end());
  return resolve(workload, inherited);
}

}  // namespace shmlab
