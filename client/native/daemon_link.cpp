#include "client/native/daemon_link.hpp"

#include <poll.h>

#include <nlohmann/json.hpp>

#include "client/native/host_files.hpp"
#include "client/native/socket_address.hpp"

namespace shmlab {

Channel connect_to_daemon(const std::string& socket_path) {
  const std::string path = socket_path_or_default(socket_path);
  Descriptor socket = new_socket();
  const timeval limit = {.tv_sec = 5};  // A stopped daemon's backlog may be full.
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
  if (SocketAddress(path).connect(socket) != 0) {
    if (errno != ENOENT && errno != ECONNREFUSED) checked(-1, "connect to the daemon at " + path);
    throw RunError("no daemon is running at {}; start one with shmlabd", path);
  }
  if (const uid_t owner = peer_of(socket.get()).uid; owner != geteuid()) {
    throw RunError("the daemon at {} belongs to another user (uid {})", path, owner);
  }
  return Channel(std::move(socket));
}

void require_responsive(const Channel& daemon) {
  const pid_t pid = peer_of(daemon.fd()).pid;
  if (process_status(pid).stopped()) throw RunError("the daemon (pid {}) is stopped", pid);
}

Json ask_daemon(Channel& daemon, const Json& request, std::span<const int> descriptors) {
  constexpr int patience_seconds = 60;  // It may be laying out a huge segment.
  daemon.send(request, descriptors);
  Json reply;
  for (int waited = 0; !daemon.take_message(reply);) {
    pollfd readable = {.fd = daemon.fd(), .events = POLLIN};
    if (poll(&readable, 1, 1000) > 0) {
      if (!daemon.read_some()) throw RunError("the daemon has gone");
      continue;
    }
    require_responsive(daemon);
    if (++waited == patience_seconds) throw RunError("the daemon does not answer");
  }
  return reply;
}

Settings daemon_settings(Channel& daemon) {
  return read_json<Settings>(ask_daemon(daemon, {{"request", "settings"}}));
}

DaemonStatus daemon_status(Channel& daemon) {
  return read_json<DaemonStatus>(ask_daemon(daemon, {{"request", "status"}}));
}

void stop_daemon(Channel& daemon) {
  const pid_t pid = peer_of(daemon.fd()).pid;
  ask_daemon(daemon, {{"request", "stop"}});
  for (int waited_ms = 0; waited_ms < 10'000 && !process_status(pid).dead(); ++waited_ms) {
    usleep(1000);
  }
}

}  // namespace shmlab
