// Polls the open queues in turn, as nodeGather.c does. Readers differ in when they move on.
#pragma once

#include <numeric>
#include <vector>

#include "shm/queues/queues.hpp"

namespace shmlab {

class Lap {
 public:
  static constexpr bool needs_ready_flags = false;

  explicit Lap(Inbox& inbox) : inbox_(inbox), open_(inbox.size()) {
    std::iota(open_.begin(), open_.end(), 0);
  }

 protected:
  // Stays on the queue that gives a message. Gives would_block only after a whole lap without one,
  // and detached when no queue is left.
  Transfer poll(Message& message) {
    for (size_t misses = 0; misses < open_.size();) {
      const Transfer result = inbox_.try_receive(current(), message);
      if (result == Transfer::done) return result;
      if (result == Transfer::would_block) {
        ++misses;
        move_on();
        continue;
      }
      inbox_.detach(current());
      open_.erase(open_.begin() + static_cast<ptrdiff_t>(turn_));
      if (turn_ == open_.size()) turn_ = 0;
    }
    return open_.empty() ? Transfer::detached : Transfer::would_block;
  }

  uint32_t current() const { return open_[turn_]; }
  void move_on() { turn_ = turn_ + 1 == open_.size() ? 0 : turn_ + 1; }

  Inbox& inbox_;

 private:
  std::vector<uint32_t> open_;
  size_t turn_ = 0;
};

}  // namespace shmlab
