#pragma once

#include "client/report/document.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

// One frame of `top`, from two of the daemon's status replies. Rates are for the time between them.
Document describe_activity(const Json& before, const Json& now, size_t process_rows_max);

}  // namespace shmlab
