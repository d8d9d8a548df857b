// Visits only the queues whose senders have raised a flag, and stays on each until it is empty. The
// flags stand in for the proposal's latch for each worker. A sender raises its flag after
// publishing, and we lower it before reading, so no work goes unflagged.
#pragma once

#include "shm/queues/queues.hpp"

namespace shmlab {

class DirectedReader {
 public:
  static constexpr bool needs_ready_flags = true;

  explicit DirectedReader(Inbox& inbox)
      : inbox_(inbox),
        open_count_(inbox.size()),
        word_count_((inbox.size() - 1) / Inbox::queues_per_word + 1) {}

  Transfer next(Message& message) {
    for (uint32_t words_taken = 0; open_count_ > 0;) {
      if (flags_ == 0) {
        if (words_taken++ == word_count_) return Transfer::would_block;
        word_ = word_ + 1 == word_count_ ? 0 : word_ + 1;
        flags_ = inbox_.take_ready(word_);
      } else if (visit(word_ * Inbox::queues_per_word + std::countr_zero(flags_), message)) {
        return Transfer::done;
      } else {
        flags_ &= flags_ - 1;
      }
    }
    return Transfer::detached;
  }

 private:
  bool visit(uint32_t queue, Message& message) {
    if (!inbox_.is_open(queue)) return false;
    const Transfer result = inbox_.try_receive(queue, message);
    if (result == Transfer::detached) {
      inbox_.detach(queue);
      --open_count_;
    }
    return result == Transfer::done;
  }

  Inbox& inbox_;
  uint32_t open_count_;
  uint32_t word_count_;
  uint32_t word_ = 0;
  uint64_t flags_ = 0;  // Those of `word_` that we have yet to finish with.
};

}  // namespace shmlab
