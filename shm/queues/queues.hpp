// The queues from some senders to one receiver, of whichever strategy the run uses. The ends are
// private objects, so they can hide the strategy behind a call, as shm_mq's are behind one.
#pragma once

#include <memory>

#include "shm/core/part.hpp"
#include "shm/queues/queue.hpp"

namespace shmlab {

class Outbox {
 public:
  virtual ~Outbox() = default;

  // The fragments become one message.
  virtual Transfer send(std::span<const Bytes> fragments, Flush flush) = 0;
  virtual Transfer try_send(std::span<const Bytes> fragments, Flush flush) = 0;
  virtual Transfer try_flush() = 0;
  // Waits until all that was sent is in the ring, then detaches.
  virtual void finish() = 0;
  // At once. Messages that are still in the sender's private memory are lost.
  virtual void detach() = 0;
};

// The receiving ends of all the queues. A message's `sender` counts over all of them.
class Inbox {
 public:
  static constexpr uint32_t queues_per_word = 64;

  Inbox(uint32_t count, Array<cpu::Atomic<uint64_t>> ready) : count_(count), ready_(ready) {}
  virtual ~Inbox() = default;

  uint32_t size() const { return count_; }

  virtual Transfer receive(uint32_t queue, Message& message) = 0;
  virtual Transfer try_receive(uint32_t queue, Message& message) = 0;
  virtual Progress progress(uint32_t queue) const = 0;
  virtual bool is_open(uint32_t queue) const = 0;
  virtual void detach(uint32_t queue) = 0;
  // Call when every open queue has given would_block, or is not flagged.
  virtual void wait_for_any(EventId event) = 0;

  // Lowers and returns the flags of 64 queues. If senders raise none, all count as raised.
  uint64_t take_ready(uint32_t word);

 private:
  uint32_t count_;
  Array<cpu::Atomic<uint64_t>> ready_;
};

class Queues {
 public:
  struct Plan {
    uint8_t strategy;
    uint8_t index_strategy;
    size_t ring_bytes;  // Rounded down to a multiple of 8.
    uint32_t sender_count;
    bool ready_flags = false;  // Senders flag their queues, for Inbox::take_ready().
  };
  Queues(Layout& layout, const Plan& plan);

  uint32_t size() const { return static_cast<uint32_t>(headers_.size()); }
  Queue operator[](uint32_t index) const;

  // Each end also maps its rings in, which is why they need not be dense for everyone.
  std::unique_ptr<Outbox> attach_sender(Client& client, uint32_t sender) const;
  std::unique_ptr<Inbox> attach_receiver(Client& client) const;

  // What has been published, read outside the schedule.
  Progress published(uint32_t index) const;
  void check_at_rest(Violations& violations) const;

  const QueueStats& stats() const { return stats_; }

 private:
  Plan plan_;
  QueueStats stats_;
  SpinLockField lock_;
  size_t attachment_offset_ = 0;
  size_t counters_offset_ = 0;
  Records headers_;
  Records rings_;
  Array<WaitingSender> waiting_;
  Array<cpu::Atomic<uint64_t>> ready_;
};

}  // namespace shmlab
