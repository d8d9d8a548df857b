#include "daemon/guest/memory.hpp"

#include <sys/socket.h>

#include <array>

#include "daemon/guest/protocol.h"

namespace shmlab::sim {
namespace {

constexpr int untouched = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

Descriptor receive_descriptor(int socket) {
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control = {};
  msghdr message = {.msg_control = control.data(), .msg_controllen = control.size()};
  checked(recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC), "take a guest's memory");
  int fd = -1;
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message))
    std::memcpy(&fd, CMSG_DATA(header), sizeof fd);
  return Descriptor(fd);
}

}  // namespace

GuestMemory::GuestMemory()
    : range_(size_t{1} << GUEST_SHARED_BITS, PROT_READ, untouched | MAP_FIXED_NOREPLACE, -1,
             reinterpret_cast<void*>(GUEST_SHARED_BASE)) {
  std::array<int, 2> ends = {};
  checked(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  own_end_ = Descriptor(ends[0]);
  guests_end_ = Descriptor(ends[1]);
}

GuestMemory::Region GuestMemory::receive(size_t bytes) {
  const Descriptor file = receive_descriptor(own_end_.get());
  struct stat status = {};
  checked(fstat(file.get(), &status), "take a guest's memory");
  auto& known = by_file_[{status.st_dev, status.st_ino}];
  if (Region region = known.lock(); region && region->size() >= bytes) return region;

  // No address is used twice, so a new mapping finds nothing of an old one in the caches.
  constexpr size_t alignment = size_t{2} << 20;
  if (bytes > range().size() - used_bytes_)
    throw RunError("the guests have mapped over 1TB in all");
  const std::span<std::byte> place = range().subspan(used_bytes_, bytes);
  used_bytes_ += (bytes + alignment - 1) / alignment * alignment;
  const void* const start =
      mmap(place.data(), bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file.get(), 0);
  checked(start == MAP_FAILED ? -1 : 0, "map a guest's memory");
  Region region(new std::span(place), [](const std::span<std::byte>* gone) {
    mmap(gone->data(), gone->size(), PROT_READ, untouched | MAP_FIXED, -1, 0);
    delete gone;
  });
  known = region;
  return region;
}

}  // namespace shmlab::sim
