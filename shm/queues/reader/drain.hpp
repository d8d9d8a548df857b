// Empties one queue, then moves on. "Empty" means up to where the sender had got when we arrived;
// otherwise a fast sender would make this the sticky reader.
#pragma once

#include "shm/queues/reader/lap.hpp"

namespace shmlab {

class DrainReader : public Lap {
 public:
  using Lap::Lap;

  Transfer next(Message& message) {
    const Transfer result = poll(message);
    if (result != Transfer::done) return result;
    const Progress progress = inbox_.progress(current());
    if (draining_ != current()) {
      draining_ = current();
      batch_end_ = progress.written;
    }
    if (progress.taken >= batch_end_) {
      draining_ = none;
      move_on();
    }
    return result;
  }

 private:
  static constexpr uint32_t none = UINT32_MAX;

  uint32_t draining_ = none;
  uint64_t batch_end_ = 0;
};

}  // namespace shmlab
