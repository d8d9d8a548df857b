#include "client/native/socket_address.hpp"

#include <fcntl.h>

#include <filesystem>

namespace shmlab {

namespace fs = std::filesystem;

std::string socket_path_or_default(const std::string& path) {
  if (!path.empty()) return path;
  const char* const runtime = std::getenv("XDG_RUNTIME_DIR");
  if (runtime != nullptr && access(runtime, W_OK) == 0) return fs::path(runtime) / "shmlab.sock";

  const fs::path folder = fs::temp_directory_path() / fmt::format("shmlab-{}", geteuid());
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    checked(-1, "make the folder " + folder.string());
  }
  struct stat status = {};
  lstat(folder.c_str(), &status);
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw RunError("{} is not a folder of this user's alone; name a socket with --socket",
                   folder.string());
  }
  return folder / "shmlab.sock";
}

SocketAddress::SocketAddress(const std::string& path) {
  const fs::path absolute = fs::absolute(path);
  folder_ =
      Descriptor(checked(open(absolute.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC),
                         "open the folder of the socket " + path));
  std::string name = absolute;
  if (name.size() >= sizeof(address_.sun_path)) {
    name = fmt::format("/proc/self/fd/{}/{}", folder_.get(), absolute.filename().string());
  }
  if (name.size() >= sizeof(address_.sun_path)) {
    throw UserError("--socket: the file name in '{}' is too long; the limit is 85 bytes", path);
  }
  address_.sun_family = AF_UNIX;
  name.copy(address_.sun_path, name.size());
}

int SocketAddress::bind(const Descriptor& socket) const {
  return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address_), sizeof(address_));
}

int SocketAddress::connect(const Descriptor& socket) const {
  return ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address_), sizeof(address_));
}

Descriptor new_socket(int flags) {
  return Descriptor(
      checked(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), "make a socket"));
}

ucred peer_of(int socket) {
  ucred peer = {};
  socklen_t size = sizeof(peer);
  checked(getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size), "identify a peer");
  return peer;
}

}  // namespace shmlab
