// Results that were saved as JSON: reading, joining and comparing them. Faults are UserErrors.
#pragma once

#include <string>
#include <vector>

#include "config/wire/json.hpp"

namespace shmlab {

// One result from all those in the files, without verdicts. Shards are put back in order.
Json load_results(const std::vector<std::string>& paths);

Json commands_of(const Json& result);  // The command lines that made it.

// Gives each point that `old` also has a `change`, and the result a `baseline`.
void compare_with_baseline(Json& result, const Json& old, const std::string& old_name);

}  // namespace shmlab
