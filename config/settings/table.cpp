#include "config/settings/table.hpp"

#include <iterator>
#include <map>
#include <sstream>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/general.hpp"
#include "config/settings/run_settings.hpp"

namespace shmlab {
namespace {

using Modules = std::vector<const Module*>;

void add_with_uses(Modules& modules, const Module& module) {
  if (std::ranges::count(modules, &module) != 0) return;
  for (const Module* used : module.uses) add_with_uses(modules, *used);
  modules.push_back(&module);
}

// Each strategy setting is followed by its strategies' own.
SettingList with_tunings(const SettingList& settings) {
  SettingList all;
  for (const Setting* setting : settings) {
    all.push_back(setting);
    for (const Strategy& strategy : strategies_of(setting->name)) {
      all.insert(all.end(), strategy.tunings.begin(), strategy.tunings.end());
    }
  }
  return all;
}

struct Table {
  std::vector<Section> sections;
  SettingList settings;
  std::map<std::string_view, const Setting*> by_name;
  std::map<const WorkloadSpec*, Modules> modules;
  std::map<const WorkloadSpec*, SettingList> own_settings;

  Table() {
    for (const WorkloadSpec* workload : all_workloads()) add(*workload);
    for (const Module* module : {&run_module, &placement_module}) add(*module);
    for (const Module* module : modules[nullptr]) add(*module);
    for (const Module* module : {&check_module, &command_module}) add(*module);
    for (const Section& section : sections) {
      settings.insert(settings.end(), section.settings.begin(), section.settings.end());
    }
  }

  void add(const WorkloadSpec& workload) {
    if (lookup_workload(workload.name) != &workload) {
      throw RunError("two workloads are named '{}'", workload.name);
    }
    add_with_uses(modules[nullptr], workload.module);
    add_with_uses(modules[&workload], workload.module);
    const SettingList fixed = with_tunings(workload.fixed);
    SettingList& own = own_settings[&workload];
    for (const Module* module : modules[&workload]) {
      for (const Setting* setting : with_tunings(module->settings)) {
        if (!is_among(own, *setting) && !is_among(fixed, *setting)) own.push_back(setting);
      }
    }
  }

  void add(const Module& module) {
    for (const Setting* setting : with_tunings(module.settings)) {
      const auto [entry, is_new] = by_name.try_emplace(setting->name, setting);
      if (entry->second != setting) throw RunError("two settings are named '{}'", setting->name);
      if (!is_new) continue;
      auto section = std::ranges::find(sections, module.title, &Section::title);
      if (section == sections.end()) section = sections.insert(section, {module.title});
      section->settings.push_back(setting);
    }
  }
};

const Table& table() {
  static const Table built;
  return built;
}

SettingList common_settings(Engine engine) {
  using namespace setting;
  SettingList list = {&postgres, &clients, &ops, &seed, &padding};
  if (engine == Engine::checker) {
    list.insert(list.end(), check_module.settings.begin(), check_module.settings.end());
    return list;
  }
  list.insert(list.end(),
              {&duration, &warmup, &repeat, &think, &rate, &machine, &pin, &stall, &stalls});
  if (engine == Engine::native) list.insert(list.end(), {&numa, &huge_pages});
  return list;
}

}  // namespace

const std::vector<Section>& sections() { return table().sections; }
const SettingList& all_settings() { return table().settings; }

std::vector<std::string> setting_names() { return names_of(all_settings()); }
std::vector<std::string> workload_names() { return names_of(all_workloads()); }

const Setting* lookup_setting(std::string_view name) {
  const auto found = table().by_name.find(name);
  return found == table().by_name.end() ? nullptr : found->second;
}

const Setting* lookup_setting_loosely(std::string_view name) {
  const auto plain = [](std::string_view text) {
    std::string word = lower_case(text);
    std::ranges::replace(word, '_', '-');
    return word;
  };
  const std::string wanted = plain(name);
  const auto found = std::ranges::find_if(all_settings(), [&](const Setting* each) {
    return each->name == wanted || (!wanted.empty() && plain(each->in_postgres) == wanted);
  });
  return found == all_settings().end() ? nullptr : *found;
}

const WorkloadSpec* lookup_workload(std::string_view name) {
  const auto found = std::ranges::find(all_workloads(), name, &WorkloadSpec::name);
  return found == all_workloads().end() ? nullptr : *found;
}

const Setting& setting_named(std::string_view name) {
  if (const Setting* setting = lookup_setting(name)) return *setting;
  throw UserError("unknown setting '{}'{}", name, suggestion(name, setting_names()));
}

const WorkloadSpec& workload_named(std::string_view name) {
  if (const WorkloadSpec* workload = lookup_workload(name)) return *workload;
  throw UserError("unknown workload '{}'{}", name, suggestion(name, workload_names()));
}

const Modules& modules_of(const WorkloadSpec* workload) { return table().modules.at(workload); }

const SettingList& own_settings_of(const WorkloadSpec& workload) {
  return table().own_settings.at(&workload);
}

SettingList settings_of(const WorkloadSpec& workload, Engine engine) {
  SettingList all = own_settings_of(workload);
  for (const Setting* setting : common_settings(engine)) {
    if (!is_among(all, *setting)) all.push_back(setting);
  }
  return all;
}

bool belongs_to_segment(const Setting& setting) {
  const Strategy* owner = owner_of(setting);
  return (owner != nullptr ? setting_named(owner->setting) : setting).scope == Scope::segment;
}

const Strategy* owner_of(const Setting& tuning) {
  for (const Strategy& strategy : all_strategies()) {
    if (is_among(strategy.tunings, tuning)) return &strategy;
  }
  return nullptr;
}

std::vector<Strategy> strategies_of(std::string_view setting) {
  std::vector<Strategy> strategies;
  for (const Strategy& strategy : all_strategies()) {
    if (strategy.setting == setting) strategies.push_back(strategy);
  }
  return strategies;
}

std::vector<std::string> choices_of(const Setting& setting) {
  if (setting.type == Type::flag) return {"off", "on"};
  if (setting.type == Type::strategy) return names_of(strategies_of(setting.name));
  std::istringstream words{std::string(setting.choices)};
  return {std::istream_iterator<std::string>(words), {}};
}

bool is_default(const Setting& setting, std::string_view canonical_text) {
  return !setting.fallback.empty() && parse_value(setting, setting.fallback).text == canonical_text;
}

}  // namespace shmlab
