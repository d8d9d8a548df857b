// Every message is published at once, yet neither side runs a fence or takes a cache miss for it.
//
// 1. The sender stores its counter after each message, to a line that the receiver seldom reads:
//    the receiver works through all that it saw, and if that was little, lets more build up.
// 2. The sender asks for the ring's lines a little ahead, since stores wait for them one by one.
// 3. Both sides spin briefly before they sleep, and say that they will. The receiver then pays with
//    a heavy fence, so that the sender may test for a sleeper with none.
// 4. Each side keeps the stretch of ring that it may use without asking. A message within it takes
//    a few inlined instructions; any other goes through the common framing.
//
// Publishing by quarters, as lazy-send does, is as fast, but leaves a lone message unseen.
#pragma once

#include <utility>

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
 public:
  // 14 lines. Both nearer and further measured slower.
  static constexpr size_t prefetch_bytes = 896;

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

  // Point 4. The stretch runs from our position to `end`, or to the end of the ring if nearer.
  void open_stretch(uint64_t end) {
    const size_t offset = ring().offset(position_);
    lap_origin_ = reinterpret_cast<uintptr_t>(ring().data) + offset - position_;
    stretch_end_ = std::min(end, position_ + ring().bytes - offset);
  }
  std::byte* here() const { return reinterpret_cast<std::byte*>(lap_origin_ + position_); }

  uint64_t stretch_end_ = 0;

 private:
  uintptr_t lap_origin_ = 0;  // Where position 0 would be, had the ring never wrapped.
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
    // Relaxed: only a shortcut. The end of the stretch finds out for certain.
    return queue_.attachment->detached.load(cpu::relaxed) ? Transfer::detached : Transfer::done;
  }

  void close() { mark_detached(); }

  uint64_t read_seen_ = 0;
};

class StreamSender : public FramedSender<StreamWriter> {
 public:
  using FramedSender::FramedSender;

  [[gnu::always_inline]] Transfer try_send(Bytes payload, Flush /*flush*/) {
    const uint64_t end = position_ + frame_bytes(payload.size());
    if (end > stretch_end_) [[unlikely]] {
      return send_slowly(payload);
    }
    StreamCounters& counters = shared();
    write_frame(here(), payload);
    position_ = end;
    AcquireRelease::advance(counters.bytes_written, end);
    cpu::light_fence();  // Pairs with the heavy one in wait_for_any().
    // Relaxed: the fence above orders it.
    return counters.receiver_waits.load(cpu::relaxed) ? attend_to_receiver() : Transfer::done;
  }

  Transfer try_send(std::span<const Bytes> fragments, Flush flush) {
    return fragments.size() == 1 ? try_send(fragments.front(), flush) : send_framed(fragments);
  }

 private:
  [[gnu::always_inline]] static void write_frame(std::byte* frame, Bytes payload) {
    const LengthWord length = {static_cast<uint32_t>(payload.size()), 0};
    cpu::touch(frame, word_bytes + payload.size(), cpu::Access::write);
    cpu::prefetch_for_write(frame + prefetch_bytes);
    std::memcpy(frame, &length, word_bytes);
    std::byte* to = frame + word_bytes;
    const std::byte* from = payload.data();
    size_t left = payload.size();
    for (; left >= cpu::line_bytes; left -= cpu::line_bytes) {
      std::memcpy(to, from, cpu::line_bytes);
      to += cpu::line_bytes;
      from += cpu::line_bytes;
      cpu::prefetch_for_write(to + prefetch_bytes - word_bytes);
    }
    std::copy_n(from, left, to);
  }

  [[gnu::noinline]] Transfer send_slowly(Bytes payload) { return send_framed({&payload, 1}); }

  Transfer send_framed(std::span<const Bytes> fragments) {
    const Transfer result = FramedSender::try_send(fragments, Flush::now);
    open_stretch(result == Transfer::done ? read_seen_ + ring().bytes : 0);
    return result;
  }

  [[gnu::noinline]] Transfer attend_to_receiver() {
    const Transfer result = flush();
    if (result == Transfer::detached) stretch_end_ = 0;
    return result;
  }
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
    if (std::ranges::any_of(receivers, &StreamReader::skipped_look_)) {
      cpu::compute(first.time_to_let_build_up());
    }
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

  // Point 1: after a small batch, we report an empty ring once without looking.
  Seen see_written(size_t needed) {
    if (written_seen_ - position_ >= needed) return {written_seen_, false};
    skipped_look_ = std::exchange(batch_was_small_, false);
    if (skipped_look_) return {written_seen_, false};
    const Seen written = see(shared().bytes_written);
    batch_was_small_ = written.count != written_seen_ && !written.detached &&
                       written.count - written_seen_ < ring().quarter();
    return written;
  }

  static void piece_read() {}
  void ring_empty() {
    if (pending() > 0) give_back();
  }

  void close() {
    mark_detached();
    // Relaxed: a hint, which spares the sender a second flag to test.
    shared().receiver_waits.store(true, cpu::relaxed);
  }

  uint64_t written_seen_ = 0;

 private:
  // Two microseconds, or less where a fast sender would fill a quarter of the ring by then.
  Nanoseconds time_to_let_build_up() const {
    return std::min(2 * microsecond, static_cast<Nanoseconds>(ring().bytes / 32));
  }

  void give_back() {
    publish(shared().bytes_read);
    cpu::fence();  // Pairs with the one in the sender's wait().
    wake_peer_if(shared().sender_waits);
  }

  bool batch_was_small_ = false;
  bool skipped_look_ = false;
};

class StreamReceiver : public FramedReceiver<StreamReader> {
 public:
  using FramedReceiver::FramedReceiver;

  [[gnu::always_inline]] Transfer try_receive(Message& message) {
    if (position_ < stretch_end_) [[likely]] {
      const std::byte* const frame = here();
      uint32_t bytes = 0;
      cpu::read_bytes(&bytes, frame + offsetof(LengthWord, payload_bytes), sizeof bytes);
      // A branch, so that the CPU can guess where the next frame is before this one has arrived.
      if (bytes != last_bytes_) [[unlikely]] {
        last_bytes_ = bytes;
        last_frame_bytes_ = frame_bytes(bytes);
      }
      if (position_ + last_frame_bytes_ <= stretch_end_) [[likely]] {
        position_ += last_frame_bytes_;
        message = {frame + word_bytes, bytes, 0, true};
        return Transfer::done;
      }
    }
    Message framed = {};  // Not the caller's, which can then stay in registers.
    const Transfer result = receive_framed(framed);
    message = framed;
    return result;
  }

 private:
  [[gnu::noinline]] Transfer receive_framed(Message& message) {
    const Transfer result = FramedReceiver::try_receive(message);
    const uint64_t end = std::min(written_seen_, published_ + ring().quarter());
    open_stretch(result == Transfer::done ? end : 0);
    return result;
  }

  uint32_t last_bytes_ = 0;
  size_t last_frame_bytes_ = frame_bytes(0);
};

struct StreamQueue : QueueDefaults {
  using Counters = StreamCounters;
  using Sender = StreamSender;
  using Receiver = StreamReceiver;
  static constexpr size_t bytes_after_ring = StreamEnd::prefetch_bytes;
  static constexpr bool notifies_of_all_work = false;

  static void wait_for_any(std::span<Receiver> receivers, EventId event) {
    StreamReader::wait_for_any(receivers, event);
  }
};

}  // namespace shmlab
