// Settings and trials as they travel between the programs.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "config/settings/settings.hpp"
#include "config/wire/trial.hpp"

namespace shmlab {

using Json = nlohmann::ordered_json;

// The `settings` object of a result: counts and percentages as numbers, the rest as text.
Json values_to_json(const Settings& settings);

// {"workload", "engine", "settings"}. Reading checks each value and throws UserError.
void to_json(Json& json, const Settings& settings);
void from_json(const Json& json, Settings& settings);

void to_json(Json& json, const Violation& violation);
void from_json(const Json& json, Violation& violation);
void to_json(Json& json, const LockUse& lock);
void from_json(const Json& json, LockUse& lock);
void to_json(Json& json, const Trial& trial);
void from_json(const Json& json, Trial& trial);

// One line of text. Bytes that are not UTF-8, as in an odd file name, are replaced.
std::string to_line(const Json& json);

}  // namespace shmlab
