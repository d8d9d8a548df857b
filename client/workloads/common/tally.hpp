// A total over all clients, for a check at rest. Each adds its own once, when its work is done.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

class Tally {
 public:
  Tally(Layout& layout, std::string_view name) : total_(layout.one<cpu::Atomic<uint64_t>>(name)) {}

  // Returns the total so far, its own included.
  uint64_t add(Client& client, uint64_t own) const {
    client.finish_work();
    return total_->fetch_add(own) + own;
  }
  uint64_t at_rest() const { return total_->peek(); }

 private:
  cpu::Atomic<uint64_t>* total_;
};

}  // namespace shmlab
