// shm_mq in PostgreSQL 11 to 14. The counters are atomics, and the receiver frees space only when
// it holds more than a quarter of the ring or is about to wait.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

// PostgreSQL has no acquire load, so it keeps the copy behind the look at `bytes_read` with a full
// barrier. Ours needs none; it is here for its cost.
struct FenceBeforeCopy : AcquireRelease {
  static void before_copy() { cpu::fence(); }
};

class LazyReader : public EagerReader<AcquireRelease> {
 public:
  using EagerReader::EagerReader;

 protected:
  void begin_message() {
    if (pending() > ring().quarter()) give_back();
  }
  static void piece_read() {}
};

struct LazyConsumeQueue : QueueDefaults {
  using Sender = FramedSender<EagerWriter<FenceBeforeCopy>>;
  using Receiver = FramedReceiver<LazyReader>;
};

}  // namespace shmlab
