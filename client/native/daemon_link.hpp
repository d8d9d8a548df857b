// shmlab's side of a standing daemon's socket.
#pragma once

#include <string>

#include "config/wire/protocol.hpp"
#include "config/wire/status.hpp"

namespace shmlab {

// An empty path means the user's default socket. Throws RunError if no daemon of this user is
// there.
Channel connect_to_daemon(const std::string& socket_path);

// Sends a request and waits for the reply. Throws RunError if the daemon is dead, stopped or mute.
Json ask_daemon(Channel& daemon, const Json& request, std::span<const int> descriptors = {});
void require_responsive(const Channel& daemon);

Settings daemon_settings(Channel& daemon);
DaemonStatus daemon_status(Channel& daemon);
// Returns once the daemon, its clients and its socket are gone.
void stop_daemon(Channel& daemon);

// Forks the point's processes on the daemon's segment and waits for the result. `input_fd` is the
// page input, or -1. When `interrupt_fd` becomes readable the run is ended early and cleanly, and
// its result so far is returned.
Trial attach_trial(Channel& daemon, const Settings& point, int input_fd, uint32_t trial_number,
                   int interrupt_fd);

}  // namespace shmlab
