// A sender that collects frames in private memory, and moves them to the ring in one piece with
// one notification. They are laid out as in the ring, so the receiver cannot tell. It holds at most
// a quarter ring, as lazy-send does; a longer message goes straight in, after those before it.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

enum class Holding : bool { until_full, while_ring_has_some };

template <typename Writer, Holding holding>
class StagingSender : public FramedSender<Writer> {
  using Direct = FramedSender<Writer>;

 public:
  StagingSender(Client& client, const Queue& queue, uint32_t sender_index)
      : Direct(client, queue, sender_index),
        staged_(std::make_unique_for_overwrite<std::byte[]>(queue.ring.quarter())) {}

  Transfer try_send(std::span<const Bytes> fragments, Flush flush) {
    if (!holds_current_) {
      const size_t bytes = total_bytes(fragments);
      if (staged_bytes_ + frame_bytes(bytes) > this->ring().quarter()) {
        if (const Transfer result = try_flush(); result != Transfer::done) return result;
        if (frame_bytes(bytes) > this->ring().quarter()) return Direct::try_send(fragments, flush);
      }
      stage(fragments, bytes);
      if (flush == Flush::when_due && !is_due()) return Transfer::done;
    }
    const Transfer result = try_flush();
    holds_current_ = result == Transfer::would_block;
    return result;
  }

  Transfer try_flush() {
    if (staged_bytes_ == 0) return Transfer::done;
    const Transfer result = this->try_send_frames({staged_.get(), staged_bytes_});
    if (result == Transfer::done) staged_bytes_ = 0;
    return result;
  }

 private:
  void stage(std::span<const Bytes> fragments, size_t bytes) {
    const LengthWord length = {static_cast<uint32_t>(bytes), this->sender_index()};
    std::byte* next = staged_.get() + staged_bytes_;
    std::memcpy(next, &length, word_bytes);
    next += word_bytes;
    for (const Bytes fragment : fragments) next = std::ranges::copy(fragment, next).out;
    staged_bytes_ += frame_bytes(bytes);
    cpu::account(private_pass_ns(bytes));
  }

  bool is_due() const {
    if (holding == Holding::until_full) return false;
    const Seen read = this->see_read();
    return read.count == this->position_ || read.detached;
  }

  std::unique_ptr<std::byte[]> staged_;
  size_t staged_bytes_ = 0;
  bool holds_current_ = false;  // The message that the caller is repeating is staged already.
};

}  // namespace shmlab
