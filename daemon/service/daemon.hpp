#pragma once

#include <string>

#include "config/settings/settings.hpp"

namespace shmlab {

// Both return the exit status.

// Maps a segment and serves it until told to stop. An empty path means the user's default socket.
int serve_standing(const Settings& segment_settings, const std::string& socket_path);

// Serves the one `run` request of the shmlab that started it, on a segment made for that point.
int serve_private();

}  // namespace shmlab
