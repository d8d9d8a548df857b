// From all the settings of a point, back to the few that somebody chose.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

// The fewest that give the same point. All of them, if this build cannot tell.
SettingValues chosen_settings(const Point& point);

// The whole command that repeats one failing schedule of the point.
std::string replay_command(const Point& point, const std::string& token);

}  // namespace shmlab
