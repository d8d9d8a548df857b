// The receiver takes the messages that it can see as one batch. It hands them out without touching
// the counters, then frees their space and sets the sender's latch once.
#pragma once

#include "shm/queues/queue/rw_barrier.hpp"

namespace shmlab {

class BatchReader : public EagerReader<AcquireRelease> {
 public:
  using EagerReader::EagerReader;

 protected:
  // The proposal names no size. Without one, a full ring would stay full until it was empty.
  static constexpr uint32_t batch_messages_max = 64;

  void begin_message() {
    if (++batch_messages_ < batch_messages_max && position_ != written_seen_) return;
    batch_messages_ = 0;
    give_back();
  }

  Seen see_written(size_t needed) const {
    if (batch_messages_ > 0 && written_seen_ - position_ >= needed) return {written_seen_, false};
    return EagerReader::see_written(needed);
  }

 private:
  uint32_t batch_messages_ = 0;  // Those of this batch before the current one.
};

struct BatchReceiveQueue : RwBarrierQueue {
  using Receiver = FramedReceiver<BatchReader>;
};

}  // namespace shmlab
