#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// Gives each point that `old` also has a `change`, and the result a `baseline`. Throws UserError.
void compare_with_baseline(Result& result, const Result& old, const std::string& old_name);

}  // namespace shmlab
