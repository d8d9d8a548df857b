// Guests' shared mappings. The simulator has each at the same address, so that the model can watch
// the words that they spin on.
#pragma once

#include <map>
#include <memory>

#include "config/base/descriptor.hpp"

namespace shmlab::sim {

class GuestMemory {
 public:
  using Region = std::shared_ptr<const std::span<std::byte>>;  // Mapped while any guest holds it.

  GuestMemory();

  std::span<std::byte> range() const { return range_.bytes(); }
  int guests_socket() const { return guests_end_.get(); }

  // Takes the descriptor that a guest has sent. A file that is mapped already keeps its place.
  Region receive(size_t bytes);

 private:
  Mapping range_;
  size_t used_bytes_ = 0;
  Descriptor own_end_;
  Descriptor guests_end_;
  std::map<std::pair<dev_t, ino_t>, std::weak_ptr<const std::span<std::byte>>> by_file_;
};

}  // namespace shmlab::sim
