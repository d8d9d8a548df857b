// All that the modules have declared, by name and by workload.
#pragma once

#include <algorithm>
#include <array>

#include "config/settings/module.hpp"

namespace shmlab {

enum class Engine : uint8_t { native, model, checker };
constexpr std::array engine_names = {"native", "model", "checker"};
inline std::string_view name_of(Engine engine) {
  return engine_names.at(static_cast<size_t>(engine));
}

// The settings under one title of the help. Each is in the first that lists it.
struct Section {
  std::string_view title;
  SettingList settings;
};

const std::vector<Section>& sections();
const SettingList& all_settings();
std::vector<std::string> setting_names();
std::vector<std::string> workload_names();

// The lookups return null for an unknown name; the others throw a UserError with a suggestion.
const Setting* lookup_setting(std::string_view name);
// Also by PostgreSQL's name for it, in any letter case, and with "_" for "-".
const Setting* lookup_setting_loosely(std::string_view name);
const WorkloadSpec* lookup_workload(std::string_view name);
const Setting& setting_named(std::string_view name);
const WorkloadSpec& workload_named(std::string_view name);

// A workload's own module and all that it uses, each after those that it uses. Without a workload,
// those of all.
const std::vector<const Module*>& modules_of(const WorkloadSpec* workload);

// The settings that can affect a workload: besides those of every run, and with them.
const SettingList& own_settings_of(const WorkloadSpec& workload);
SettingList settings_of(const WorkloadSpec& workload, Engine engine);

inline bool is_among(const SettingList& list, const Setting& setting) {
  return std::ranges::find(list, &setting) != list.end();
}

inline bool is_strategy(const Setting& setting) {
  return setting.type == Type::strategy || setting.compared_as_strategy;
}
bool belongs_to_segment(const Setting& setting);
const Strategy* owner_of(const Setting& tuning);  // Null for any other setting.
std::vector<Strategy> strategies_of(std::string_view setting);

// The values that a choice, flag or strategy setting takes.
std::vector<std::string> choices_of(const Setting& setting);
bool is_default(const Setting& setting, std::string_view canonical_text);

template <typename SettingType>
typename SettingType::Read limit_of(const SettingType& setting) {
  return setting.read(parse_value(setting, setting.max));
}

}  // namespace shmlab
