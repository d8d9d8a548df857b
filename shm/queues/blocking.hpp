// The blocking calls, for any sender and receiver.
#pragma once

#include "shm/queues/message.hpp"

namespace shmlab {

// A message that is larger than the ring can take very long, so it is given up if the run ends.
template <typename Sender, typename Payload>
[[gnu::always_inline]] inline Transfer send(Sender& sender, Payload payload,
                                            Flush flush = Flush::when_due) {
  while (true) {
    const Transfer result = sender.try_send(payload, flush);
    if (result != Transfer::would_block) [[likely]] {
      return result;
    }
    if (total_bytes(payload) > sender.ring().bytes && !sender.client().running()) {
      return Transfer::interrupted;
    }
    sender.wait();
  }
}

// Detaches cleanly: every message that was sent reaches the ring first.
template <typename Sender>
void finish(Sender& sender) {
  while (sender.try_flush() == Transfer::would_block) sender.wait();
  sender.detach();
}

template <typename Receiver>
[[gnu::always_inline]] inline Transfer receive(Receiver& receiver, Message& message) {
  while (true) {
    const Transfer result = receiver.try_receive(message);
    if (result != Transfer::would_block) [[likely]] {
      return result;
    }
    receiver.wait();
  }
}

}  // namespace shmlab
