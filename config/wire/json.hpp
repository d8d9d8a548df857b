// Settings and trials as they travel between the programs.
#pragma once

#include "config/settings/settings.hpp"
#include "config/wire/fields.hpp"
#include "config/wire/trial.hpp"

namespace shmlab {

// The `settings` of a result: counts and percentages as numbers, the rest as text. One that was
// saved by another build may name settings that this one lacks.
using SettingValues = std::map<std::string, Scalar>;
SettingValues values_of(const Settings& settings);

// {"workload", "engine", "settings"}. Reading checks each value.
void transfer(Node& node, Settings& settings);
void transfer(Node& node, Engine& engine);
void transfer(Node& node, Metric& metric);
void transfer(Node& node, Violation& violation);
void transfer(Node& node, LockUse& lock);
void transfer(Node& node, TimeShare& share);
void transfer(Node& node, Placement& placement);
void transfer(Node& node, Explanation& explanation);
void transfer(Node& node, CheckReport& check);
void transfer(Node& node, Trial& trial);

// These may stand in a message: {{"point", settings}}.
inline void to_json(Json& json, const Settings& settings) { write_json(json, settings); }
inline void to_json(Json& json, const Trial& trial) { write_json(json, trial); }

}  // namespace shmlab
