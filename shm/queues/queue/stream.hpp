// Every message is published at once, yet neither side runs a fence or takes a cache miss for it.
#pragma once

#include "shm/queues/ends.hpp"
#include "shm/stats/wait.hpp"

namespace shmlab {

struct StreamCounters {
  alignas(cpu::apart_bytes) cpu::Atomic<uint64_t> bytes_written;
  alignas(cpu::apart_bytes) cpu::Atomic<uint64_t> bytes_read;
  cpu::Atomic<bool> sender_waits;
  // Read for every message, so it has a line that hardly changes.
  alignas(cpu::apart_bytes) cpu::Atomic<bool> receiver_waits;
  SHMLAB_FIELDS(bytes_written, bytes_read, sender_waits, receiver_waits)
};

class StreamEnd : public CountingEnd<AcquireRelease> {
 protected:
  StreamEnd(Client& client, const Queue& queue, Side side) : CountingEnd(client, queue, side) {
    attach();
  }

  StreamCounters& shared() const { return counters<StreamCounters>(); }

  // About 10 us, which is what sleeping and being woken would cost.
  uint32_t spins_before_sleep() const { return client().checking() ? 1 : 400; }

  bool has_news(const cpu::Atomic<uint64_t>& counter, uint64_t known) const {
    const Seen seen = see(counter);
    return seen.count != known || seen.detached;
  }

  // The caller has published, and fenced. Relaxed, both: the latch hands the work over.
  void wake_peer_if(cpu::Atomic<bool>& waits) {
    if (!waits.load(cpu::relaxed)) return;
    waits.store(false, cpu::relaxed);
    wake_peer();
  }
};

class StreamWriter : public StreamEnd {
 public:
  StreamWriter(Client& client, const Queue& queue, uint32_t /*sender_index*/)
      : StreamEnd(client, queue, Side::sender) {}

  void wait() {
    const Wait wait(client(), queue_.stats.wait_to_send);
    const auto moved = [&](uint64_t count) { return count != read_seen_; };
    const cpu::Spun<uint64_t> spun = shared().bytes_read.spin_until(moved, spins_before_sleep());
    wait.count_spins(spun.spins);
    if (moved(spun.value)) return;
    shared().sender_waits.store(true, cpu::relaxed);  // Relaxed: the fence below orders it.
    cpu::fence();                                     // Pairs with the one in give_back().
    if (!has_news(shared().bytes_read, read_seen_)) StreamEnd::wait();
  }

 protected:
  static uint32_t sender_index() { return 0; }
  static Transfer begin_message() { return Transfer::done; }
  Seen see_read() {
    const Seen read = see(shared().bytes_read);
    read_seen_ = read.count;
    return read;
  }
  static void before_copy() {}
  static void piece_written() {}
  void ring_full() { flush(); }
  Transfer end_message(Flush /*flush*/) { return flush(); }

  Transfer flush() {
    publish(shared().bytes_written);
    cpu::light_fence();  // Pairs with the heavy one in wait_for_any().
    wake_peer_if(shared().receiver_waits);
    return Transfer::done;
  }

  void close() { mark_detached(); }

  uint64_t read_seen_ = 0;
};

class StreamReader : public StreamEnd {
 public:
  StreamReader(Client& client, const Queue& queue) : StreamEnd(client, queue, Side::receiver) {}

  void wait() { wait_for_any(std::span(this, 1), queue_.stats.wait_to_receive); }

  template <typename Receiver>
  static void wait_for_any(std::span<Receiver> receivers, EventId event) {
    const StreamReader& first = receivers.front();
    const Wait wait(first.client(), event);
    const auto any_has_news = [&] {
      return std::ranges::any_of(receivers, [](const StreamReader& each) {
        return each.is_open() && each.has_news(each.shared().bytes_written, each.written_seen_);
      });
    };
    for (size_t spins = 0; spins < first.spins_before_sleep(); spins += receivers.size()) {
      cpu::pause();
      if (any_has_news()) return;
    }
    for (const StreamReader& each : receivers) {
      // Relaxed: the fence below orders it.
      if (each.is_open()) each.shared().receiver_waits.store(true, cpu::relaxed);
    }
    cpu::heavy_fence();
    if (!any_has_news()) first.sleep(event);
  }

 protected:
  void begin_message() {
    if (pending() > ring().quarter()) give_back();
  }
  Seen see_written(size_t needed) const {
    if (written_seen_ - position_ >= needed) return {written_seen_, false};
    return see(shared().bytes_written);
  }
  static void piece_read() {}
  void ring_empty() {
    if (pending() > 0) give_back();
  }
  void close() { mark_detached(); }

  uint64_t written_seen_ = 0;

 private:
  void give_back() {
    publish(shared().bytes_read);
    cpu::fence();  // Pairs with the one in the sender's wait().
    wake_peer_if(shared().sender_waits);
  }
};

struct StreamQueue : QueueDefaults {
  using Counters = StreamCounters;
  using Sender = FramedSender<StreamWriter>;
  using Receiver = FramedReceiver<StreamReader>;
  static constexpr bool notifies_of_all_work = false;

  static void wait_for_any(std::span<Receiver> receivers, EventId event) {
    StreamReader::wait_for_any(receivers, event);
  }
};

}  // namespace shmlab
