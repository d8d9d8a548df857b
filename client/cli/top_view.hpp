#pragma once

#include "client/report/document.hpp"
#include "config/wire/status.hpp"

namespace shmlab {

// One frame of `top`, from two of the daemon's status replies. Rates are for the time between them.
Document describe_activity(const DaemonStatus& before, const DaemonStatus& now,
                           size_t process_rows_max);

}  // namespace shmlab
