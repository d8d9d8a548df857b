// Owners of a file descriptor and of a mapping.
#pragma once

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "config/base/errors.hpp"

namespace shmlab {

class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

class Mapping {
 public:
  Mapping() = default;
  Mapping(size_t bytes, int protection, int flags, int fd, void* address = nullptr) {
    void* const start = mmap(address, bytes, protection, flags, fd, 0);
    checked(start == MAP_FAILED ? -1 : 0, fmt::format("map {} MB of memory", (bytes >> 20) + 1));
    bytes_ = {static_cast<std::byte*>(start), bytes};
  }
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping() {
    if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
  }

  // Zeroed private memory, which takes no room until it is touched.
  static Mapping anonymous(size_t bytes) {
    return {bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1};
  }
  // A whole file. No descriptor, or an empty file, gives an empty mapping.
  static Mapping read_only(int fd) {
    struct stat status = {};
    if (fd < 0 || fstat(fd, &status) != 0 || status.st_size == 0) return {};
    return {static_cast<size_t>(status.st_size), PROT_READ, MAP_SHARED, fd};
  }

  std::span<std::byte> bytes() const { return bytes_; }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(bytes_.data()); }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace shmlab
