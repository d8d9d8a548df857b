// The daemon's socket file: only its owner can use it, and it goes away with this object.
#pragma once

#include <string>

#include "config/base/descriptor.hpp"

namespace shmlab {

class Listener {
 public:
  // Replaces the socket of a dead daemon. Refuses that of a live one, and any other kind of file.
  explicit Listener(std::string path);
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  int fd() const { return socket_.get(); }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  Descriptor socket_;
  ino_t inode_ = 0;
};

}  // namespace shmlab
