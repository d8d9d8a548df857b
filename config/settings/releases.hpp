// The strategies of each PostgreSQL release, as first released.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

using ReleaseSettings = std::map<std::string_view, std::string_view>;

std::vector<std::string> release_names();
ReleaseSettings release_settings(std::string_view release);

}  // namespace shmlab
