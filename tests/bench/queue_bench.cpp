// The stream queue and its peers in one bare loop: one process fills messages and sends them, one
// a call; another reads every word. Every ring has 64 kB.
#include <atomic_queue/atomic_queue.h>

#include <boost/lockfree/spsc_queue.hpp>
#include <cmath>
#include <ctime>

#include "config/base/errors.hpp"
#include "shm/queues/blocking.hpp"
#include "shm/queues/queue/stream.hpp"
#include "tests/bench/pinned.hpp"
#include "tests/bench/queue_ck.h"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/queue_rig.hpp"

namespace shmlab::bench {
namespace {

constexpr int rounds = 21;
constexpr int attempts_max = 3;
constexpr Nanoseconds trial_time = 20 * millisecond;
// Peers leave it to their caller what to do after a failed call. They run both ways: trying again
// at once, and after about as long as the stream queue's receiver stays away.
constexpr unsigned patient_pauses = 80;

using Stop = std::atomic<bool>;
template <size_t words>
using Payload = std::array<uint64_t, words>;
template <size_t words>
constexpr uint64_t burst = 8 * queue_ring_bytes / sizeof(Payload<words>);

void pause_for(unsigned pauses) {
  for (; pauses > 0; --pauses) cpu::pause();
}

// Each adapter's producer() gives a function that sends the messages from `first` up to `end`.
template <size_t words, typename Put>
auto one_a_call(Put put) {
  return [put = std::move(put)](uint64_t first, uint64_t end) mutable {
    Payload<words> payload;
    for (uint64_t number = first; number < end; ++number) {
      fill_message(payload.data(), words, number);
      put(payload);
    }
  };
}

template <typename Peer>
struct InSharedMemory {
  Mapping memory = shared_memory(sizeof(Peer));
  Peer* queue = new (memory.bytes().data()) Peer;
};

template <size_t words>
using BoostQueue = boost::lockfree::spsc_queue<
    Payload<words>, boost::lockfree::capacity<queue_ring_bytes / sizeof(Payload<words>) - 1>>;

// It reads in place, as ours does.
template <size_t words, unsigned pauses>
struct Boost : InSharedMemory<BoostQueue<words>> {
  auto producer() {
    return one_a_call<words>([queue = this->queue](const Payload<words>& payload) {
      while (!queue->push(payload)) pause_for(pauses);
    });
  }
  Tally consume() {
    Tally tally = {};
    bool more = true;
    const auto take = [&](const auto& payload) {
      more = take_message(&tally, payload.data(), words);
    };
    for (auto* const queue = this->queue; more;) {
      if (!queue->consume_one(take)) pause_for(pauses);
    }
    return tally;
  }
};

// A quarter of the ring a call.
template <size_t words>
struct BoostBulk : InSharedMemory<BoostQueue<words>> {
  using Batch = std::array<Payload<words>, queue_ring_bytes / sizeof(Payload<words>) / 4>;

  auto producer() {
    return [queue = this->queue](uint64_t number, uint64_t end) {
      Batch batch;
      while (number < end) {
        const std::span some = std::span(batch).first(std::min(batch.size(), end - number));
        for (Payload<words>& payload : some) fill_message(payload.data(), words, number++);
        for (size_t sent = 0; sent < some.size();) {
          sent += queue->push(&some[sent], some.size() - sent);
        }
      }
    };
  }
  Tally consume() {
    Tally tally = {};
    Batch batch;
    while (true) {
      for (const auto& payload :
           std::span(batch).first(this->queue->pop(batch.data(), batch.size()))) {
        if (!take_message(&tally, payload.data(), words)) return tally;
      }
    }
  }
};

template <size_t words, unsigned pauses>
struct Ck {
  Mapping memory = shared_memory(ck_queue_bytes);
  CkQueue queue = {memory.bytes().data(), words, pauses};

  Ck() { ck_queue_init(queue); }
  auto producer() { return std::bind_front(ck_queue_produce, queue); }
  Tally consume() { return ck_queue_consume(queue); }
};

// Its fastest form: one producer and one consumer, calls that wait by themselves, and for a single
// word the variant that needs no flag beside it.
template <size_t words>
using AtomicQueueOf = std::conditional_t<
    words == 1,
    atomic_queue::AtomicQueue<uint64_t, queue_ring_bytes / word_bytes, UINT64_MAX, true, true,
                              false, true>,
    atomic_queue::AtomicQueue2<Payload<words>, queue_ring_bytes / sizeof(Payload<words>), true,
                               true, false, true>>;

template <size_t words>
struct AtomicQueue : InSharedMemory<AtomicQueueOf<words>> {
  auto producer() {
    return one_a_call<words>([queue = this->queue](const Payload<words>& payload) {
      if constexpr (words == 1) {
        queue->push(payload.front());
      } else {
        queue->push(payload);
      }
    });
  }
  Tally consume() {
    Tally tally = {};
    for (auto* const queue = this->queue;;) {
      const Payload<words> payload = {queue->pop()};
      if (!take_message(&tally, payload.data(), words)) return tally;
    }
  }
};

template <size_t words>
struct Stream {
  test::QueueRig rig{"stream", queue_ring_bytes};

  auto producer() {
    return one_a_call<words>([sender = StreamSender(rig.sender(0), rig.queues()[0], 0)](
                                 const Payload<words>& payload) mutable {
      send(sender, Bytes(std::as_bytes(std::span(payload))));
    });
  }
  Tally consume() {
    StreamReceiver receiver(rig.receiver(), rig.queues()[0]);
    Tally tally = {};
    Message message;
    while (receive(receiver, message) == Transfer::done && message.bytes == words * word_bytes &&
           take_message(&tally, reinterpret_cast<const uint64_t*>(message.data), words)) {
    }
    return tally;
  }
};

struct Timing {
  double burst_ns;
  std::array<double, 2> cpu_share;  // Of the producer and the consumer.
};

// Times bursts of eight rings' worth, and keeps the median.
template <size_t words, typename Adapter>
void run_end(Adapter& adapter, uint32_t index, const Stop& stop, Timing& timing) {
  if (index == 1) {
    const auto [count, sum] = adapter.consume();
    const uint64_t due = words * (count * (count + 1) / 2) + count * (words * (words - 1) / 2);
    if (sum != due || count % burst<words> != 0) throw RunError("messages were lost or changed");
    return;
  }
  auto produce = adapter.producer();
  std::vector<double> times;
  for (uint64_t first = 1; times.empty() || !stop; first += burst<words>) {
    const Nanoseconds start = cpu::now();
    produce(first, first + burst<words>);
    times.push_back(static_cast<double>(cpu::now() - start));
  }
  produce(0, 1);
  timing.burst_ns = Figure(times).median;
}

// Messages a second. Other load flatters our queue, which sleeps while a peer spins its time away.
// So a trial in which either end lacked its CPU is repeated, and the best one counts.
template <size_t words, typename Adapter>
double rate_of() {
  const Mapping memory = shared_memory(sizeof(Timing));
  Timing& timing = *reinterpret_cast<Timing*>(memory.address());
  double best_ns = HUGE_VAL;
  for (int attempt = 0; attempt < attempts_max; ++attempt) {
    Adapter adapter;
    pinned_rate(2, trial_time, [&](uint32_t index, const Stop& stop) {
      const std::clock_t cpu_start = std::clock();
      const Nanoseconds start = cpu::now();
      run_end<words>(adapter, index, stop, timing);
      const double cpu_ns = static_cast<double>(std::clock() - cpu_start) * second / CLOCKS_PER_SEC;
      timing.cpu_share[index] = cpu_ns / static_cast<double>(cpu::now() - start);
      return 0;
    });
    best_ns = std::min(best_ns, timing.burst_ns);
    if (std::ranges::min(timing.cpu_share) > 0.8) break;
  }
  return burst<words> * static_cast<double>(second) / best_ns;
}

template <size_t words>
void compare_with_peers() {
  const auto ours = rate_of<words, Stream<words>>;
  show(fmt::format("stream, messages of {} bytes", words * word_bytes),
       repeated(5, [&] { return ours() / 1e6; }), "M/s");
  const auto against = [&](const char* peer, double (*theirs)()) {
    at_least(fmt::format("  against {}", peer), ratio(rounds, ours, theirs), 2, "x");
  };
  against("boost spsc_queue", rate_of<words, Boost<words, 0>>);
  against("boost spsc_queue, patient", rate_of<words, Boost<words, patient_pauses>>);
  against("ck_ring", rate_of<words, Ck<words, 0>>);
  against("ck_ring, patient", rate_of<words, Ck<words, patient_pauses>>);
  against("atomic_queue", rate_of<words, AtomicQueue<words>>);
  show("  against boost's bulk calls, a quarter ring each",
       ratio(rounds, ours, rate_of<words, BoostBulk<words>>), "x");
}

// Microseconds from a send to its receipt, after `gap` of silence and with no send to follow.
Figure lone_message_delay(Nanoseconds gap) {
  constexpr size_t count = 301;
  test::QueueRig rig("stream", queue_ring_bytes);
  const Mapping memory = shared_memory(count * sizeof(double));
  const std::span delays(reinterpret_cast<double*>(memory.address()), count);
  const Mapping counter = shared_memory(sizeof(std::atomic<size_t>));
  auto& received = *reinterpret_cast<std::atomic<size_t>*>(counter.address());
  pinned_rate(2, 0, [&](uint32_t index, const Stop& /*stop*/) {
    if (index == 0) {
      const std::unique_ptr<Outbox> outbox = rig.queues().attach_sender(rig.sender(0), 0);
      for (size_t turn = 0; turn < count; ++turn) {
        cpu::compute(gap);
        const Nanoseconds now = cpu::now();
        const Bytes payload = std::as_bytes(std::span(&now, 1));
        outbox->send({&payload, 1}, Flush::when_due);
        while (received == turn) cpu::pause();
      }
      return count;
    }
    const std::unique_ptr<Inbox> inbox = rig.queues().attach_receiver(rig.receiver());
    Message message;
    for (double& delay : delays) {
      inbox->receive(0, message);
      const Nanoseconds sent_at = *reinterpret_cast<const Nanoseconds*>(message.data);
      delay = static_cast<double>(cpu::now() - sent_at) / microsecond;
      ++received;
    }
    return count;
  });
  return std::vector(delays.begin(), delays.end());
}

}  // namespace

TEST_CASE("stream against every peer, 8 bytes", "[queues][peers]") { compare_with_peers<1>(); }
TEST_CASE("stream against every peer, 64 bytes", "[queues][peers]") { compare_with_peers<8>(); }
TEST_CASE("stream against every peer, 1 kB", "[queues][peers]") { compare_with_peers<128>(); }

TEST_CASE("stream delivers a lone message", "[queues][lone]") {
  at_most("stream, a lone message to a spinning receiver", lone_message_delay(5 * microsecond), 20,
          "us");
  at_most("stream, a lone message to a sleeping receiver", lone_message_delay(millisecond), 20,
          "us");
}

}  // namespace shmlab::bench
