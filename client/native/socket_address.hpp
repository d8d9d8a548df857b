// Where a daemon's socket is, and who is at its other end.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>

#include "config/base/descriptor.hpp"

namespace shmlab {

// The path itself or, for an empty one, the user's default: in XDG_RUNTIME_DIR, or else in a
// folder under the temporary directory that only this user can enter.
std::string socket_path_or_default(const std::string& path);

// A socket address holds only 107 bytes, so the path's folder is named through a descriptor.
class SocketAddress {
 public:
  explicit SocketAddress(const std::string& path);

  // Both return what the system call does.
  int bind(const Descriptor& socket) const;
  int connect(const Descriptor& socket) const;

  const Descriptor& folder() const { return folder_; }

 private:
  Descriptor folder_;
  sockaddr_un address_ = {};
};

Descriptor new_socket(int flags = 0);
ucred peer_of(int socket);

}  // namespace shmlab
