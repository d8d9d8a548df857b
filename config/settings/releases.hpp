// The strategies of each PostgreSQL release, as its latest minor version stands. Each module says
// what changed when.
#pragma once

#include "config/settings/settings.hpp"

namespace shmlab {

// `release` is a choice of the setting `postgres`.
Settings::Values release_settings(std::string_view release);

}  // namespace shmlab
