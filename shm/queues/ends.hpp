// The Writer and Reader of PostgreSQL's queues. A `Barriers` type says how a counter is read and
// advanced. As they stand, both publish at every step; the lazy and batching ones override that.
#pragma once

#include "shm/locks/latch.hpp"
#include "shm/queues/framing.hpp"

namespace shmlab {

// Counters need no lock, since each has one writer.
struct AcquireRelease {
  static constexpr bool locked = false;

  // Acquire: the other side has finished with the bytes up to its counter.
  static Seen see(const cpu::Atomic<uint64_t>& counter, const cpu::Atomic<bool>& detached) {
    const uint64_t count = counter.load(cpu::acquire);
    if (!detached.load(cpu::acquire)) return {count, false};
    return {counter.load(cpu::acquire), true};  // It may have moved just before the flag was set.
  }
  // Release: pairs with see().
  static void advance(cpu::Atomic<uint64_t>& counter, uint64_t count) {
    counter.store(count, cpu::release);
  }
  static void before_copy() {}
  static void before_notify() {}
};

template <typename Barriers>
class CountingEnd : public QueueEnd {
 protected:
  using QueueEnd::QueueEnd;

  Seen see(const cpu::Atomic<uint64_t>& counter) const {
    if constexpr (Barriers::locked) lock();
    const Seen seen = Barriers::see(counter, queue_.attachment->detached);
    if constexpr (Barriers::locked) unlock();
    return seen;
  }

  void publish(cpu::Atomic<uint64_t>& counter) {
    if constexpr (Barriers::locked) lock();
    Barriers::advance(counter, position_);
    if constexpr (Barriers::locked) unlock();
    published_ = position_;
  }

  uint64_t pending() const { return position_ - published_; }

  uint64_t position_ = 0;  // What our own counter would be if everything were published.
  uint64_t published_ = 0;
};

template <typename Barriers>
class EagerWriter : public CountingEnd<Barriers> {
 public:
  EagerWriter(Client& client, const Queue& queue, uint32_t /*sender_index*/)
      : CountingEnd<Barriers>(client, queue, Side::sender) {
    this->attach();
  }

 protected:
  static uint32_t sender_index() { return 0; }
  static Transfer begin_message() { return Transfer::done; }
  Seen see_read() const { return this->see(this->counters().bytes_read); }
  static void before_copy() { Barriers::before_copy(); }
  void piece_written() { this->publish(this->counters().bytes_written); }
  void ring_full() { notify(); }
  Transfer end_message(Flush /*flush*/) { return notify(); }
  static Transfer flush() { return Transfer::done; }
  void close() { this->mark_detached(); }

  Transfer notify() {
    if constexpr (Barriers::locked) this->look_for_peer();
    Barriers::before_notify();
    if (receiver_gone()) return Transfer::detached;
    this->wake_peer();
    return Transfer::done;
  }

  // Relaxed: only a shortcut. The look at the counter before each write finds out for certain.
  bool receiver_gone() const { return this->queue_.attachment->detached.load(cpu::relaxed); }
};

template <typename Barriers>
class EagerReader : public CountingEnd<Barriers> {
 public:
  EagerReader(Client& client, const Queue& queue)
      : CountingEnd<Barriers>(client, queue, Side::receiver) {
    this->attach();
  }

 protected:
  void begin_message() { give_back(); }
  Seen see_written(size_t /*needed*/) const { return this->see(this->counters().bytes_written); }
  void piece_read() { give_back(); }
  void ring_empty() { give_back(); }
  void close() { this->mark_detached(); }

  void give_back() {
    if (this->pending() == 0) return;
    this->publish(this->counters().bytes_read);
    this->wake_peer();
  }

  uint64_t written_seen_ = 0;
};

// What a strategy is unless it says otherwise.
struct QueueDefaults {
  using Counters = ByteCounters;
  static constexpr size_t bytes_after_ring = 0;  // Keeps prefetches off the next queue's ring.
  static constexpr bool shared_by_senders = false;
  static constexpr bool notifies_of_all_work = true;  // Even when the receiver is awake.

  // Sleeps until any of the queues may have something. One latch serves them all.
  template <typename Receiver>
  static void wait_for_any(std::span<Receiver> receivers, EventId event) {
    const cpu::Traceless traceless;
    wait_latch(receivers.front().client(), event);
    reset_latch(receivers.front().client());
  }
};

}  // namespace shmlab
