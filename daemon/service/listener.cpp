#include "daemon/service/listener.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

#include "client/native/socket_address.hpp"

namespace shmlab {
namespace {

// Two daemons that start at once must not both find the socket dead. The wait is bounded, since
// anyone who can read the folder can hold this lock.
Descriptor lock_folder(const SocketAddress& address) {
  Descriptor folder(openat(address.folder().get(), ".", O_RDONLY | O_CLOEXEC));
  for (int waited_ms = 0; folder && waited_ms < 1000; ++waited_ms) {
    if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) break;
    usleep(1000);
  }
  return folder;
}

void remove_dead_socket(const std::string& path, const SocketAddress& address) {
  struct stat status = {};
  if (lstat(path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) throw UserError("--socket: {} exists and is not a socket", path);
  const Descriptor probe = new_socket(SOCK_NONBLOCK);
  if (address.connect(probe) == 0 || errno == EAGAIN) {
    throw RunError("a daemon is already running at {}", path);
  }
  checked(errno == ECONNREFUSED ? unlink(path.c_str()) : -1, "replace the socket " + path);
}

}  // namespace

Listener::Listener(std::string path)
    : path_(std::filesystem::absolute(std::move(path))), socket_(new_socket(SOCK_NONBLOCK)) {
  const SocketAddress address(path_);
  const Descriptor lock = lock_folder(address);
  remove_dead_socket(path_, address);
  const mode_t mask_before = umask(S_IXUSR | S_IRWXG | S_IRWXO);
  const int bound = address.bind(socket_);
  umask(mask_before);
  checked(bound, "create the socket " + path_);
  checked(listen(fd(), SOMAXCONN), "listen on " + path_);
  struct stat status = {};
  lstat(path_.c_str(), &status);
  inode_ = status.st_ino;
}

Listener::~Listener() {
  struct stat status = {};
  // If someone removed ours, the path may be another daemon's by now.
  if (lstat(path_.c_str(), &status) == 0 && status.st_ino == inode_) unlink(path_.c_str());
}

}  // namespace shmlab
