// shm_mq from PostgreSQL 15. The sender too publishes only by quarter rings, or when the ring is
// full or it detaches. A slow sender's messages can therefore stay invisible for a long time.
#pragma once

#include "shm/queues/queue/lazy_consume.hpp"

namespace shmlab {

class LazyWriter : public EagerWriter<FenceBeforeCopy> {
 public:
  using EagerWriter::EagerWriter;

 protected:
  static void piece_written() {}
  void ring_full() { flush(); }

  Transfer end_message(Flush when) {
    if (when == Flush::now || pending() > ring().quarter()) return flush();
    return receiver_gone() ? Transfer::detached : Transfer::done;
  }

  Transfer flush() {
    publish(counters().bytes_written);
    return notify();
  }

  void close() {
    if (pending() > 0) publish(counters().bytes_written);
    mark_detached();
  }
};

struct LazySendQueue : LazyConsumeQueue {
  using Sender = FramedSender<LazyWriter>;
};

}  // namespace shmlab
