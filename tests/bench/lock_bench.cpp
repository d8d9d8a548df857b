// Our LWLocks and their peers in one bare loop: no counters, no list of held locks, no pacing.
#include <ck_brlock.h>
#include <ck_rwlock.h>
#include <pthread.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "config/settings/resolve.hpp"
#include "shm/locks/lwlock/distributed.hpp"
#include "shm/test_locks/test_locks.hpp"
#include "tests/bench/pinned.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

constexpr uint32_t clients_max = 16;
constexpr int rounds = 21;

struct Load {
  uint32_t clients;
  double write_share;
  Nanoseconds duration = 40 * millisecond;
};

// Each adapter gives a process its holder: a function that runs another under the lock.

struct PthreadPeer {
  Mapping memory = shared_memory(sizeof(pthread_rwlock_t));
  pthread_rwlock_t* lock = reinterpret_cast<pthread_rwlock_t*>(memory.address());

  PthreadPeer() {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_rwlock_init(lock, &attributes);
  }
  auto holder(uint32_t /*index*/) {
    return [lock = lock](bool writing, auto inside) {
      (writing ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(lock);
      inside();
      pthread_rwlock_unlock(lock);
    };
  }
};

struct CkRwPeer {
  Mapping memory = shared_memory(sizeof(ck_rwlock_t));

  auto holder(uint32_t /*index*/) {
    return [lock = reinterpret_cast<ck_rwlock_t*>(memory.address())](bool writing, auto inside) {
      writing ? ck_rwlock_write_lock(lock) : ck_rwlock_read_lock(lock);
      inside();
      writing ? ck_rwlock_write_unlock(lock) : ck_rwlock_read_unlock(lock);
    };
  }
};

struct CkBrPeer {
  struct Shared {
    struct alignas(cpu::apart_bytes) Reader {
      ck_brlock_reader_t reader;
    };
    ck_brlock_t lock;
    std::array<Reader, clients_max> readers;
  };
  Mapping memory = shared_memory(sizeof(Shared));

  auto holder(uint32_t index) {
    auto* const shared = reinterpret_cast<Shared*>(memory.address());
    ck_brlock_reader_t* const reader = &shared->readers[index].reader;
    ck_brlock_read_register(&shared->lock, reader);
    return [lock = &shared->lock, reader](bool writing, auto inside) {
      writing ? ck_brlock_write_lock(lock) : ck_brlock_read_lock(lock, reader);
      inside();
      writing ? ck_brlock_write_unlock(lock) : ck_brlock_read_unlock(reader);
    };
  }
};

template <typename Strategy>
struct Ours : Host {
  static constexpr const char* name =
      std::is_same_v<Strategy, AtomicLwLock> ? "atomic" : "distributed";

  Settings settings =
      resolve(workload_named("lock"), {{"lwlock", name}, {"clients", std::to_string(clients_max)}});
  Mapping memory = shared_memory(Segment::bytes_needed(settings));
  Segment segment{settings, memory.address()};
  std::optional<Client> client;

  Ours() { segment.initialise({}); }
  void wait_for_start(Client& /*client*/) override {}

  auto holder(uint32_t index) {
    const Procs& procs = segment.procs();
    Client& self = client.emplace(Client::Setup{procs, procs.first_backend + index, settings, index,
                                                segment.background_phase(), *this});
    const LwLock handle = segment.part<TestLwLocks>().lock(0);
    return [&self, lock = reinterpret_cast<Strategy*>(handle.address), id = handle.id ](
        bool writing, auto inside) __attribute__((always_inline)) {
      const Mode mode = writing ? Mode::exclusive : Mode::shared;
      lock->acquire(self, id, mode);
      inside();
      lock->release(self, id, mode);
    };
  }
};

// The reads between one write and the next, drawn beforehand so that drawing is not measured.
using Gaps = std::array<uint64_t, 4096>;
Gaps draw_gaps(double write_share, uint32_t seed) {
  Random random(seed);
  Gaps gaps;
  for (uint64_t& gap : gaps) {
    gap = write_share == 0
              ? UINT64_MAX
              : static_cast<uint64_t>(std::log(1 - random.unit()) / std::log(1 - write_share));
  }
  return gaps;
}

template <typename Hold>
[[gnu::noinline]] uint64_t bare_loop(Hold hold, const GuardedData data, const Gaps& gaps,
                                     const std::atomic<bool>& stop) {
  uint64_t ops = 0;
  for (size_t turn = 0;; ++turn, ++ops) {
    uint64_t reads = gaps[turn % gaps.size()];
    do {
      if (stop.load(cpu::relaxed)) return ops;  // Relaxed: only a signal to end.
      const uint64_t batch = std::min<uint64_t>(reads, 1024);
      for (uint64_t left = batch; left > 0; --left) {
        hold(false, [&] { GuardedData{data.start, 1}.use(false, 0); });
      }
      ops += batch;
      reads -= batch;
    } while (reads > 0);
    hold(true, [&] { GuardedData{data.start, 1}.use(true, 0); });
  }
}

template <typename Adapter>
double rate_of(const Load& load) {
  Adapter adapter;
  const Mapping data = shared_memory(sizeof(GuardedPair));
  std::vector<Gaps> gaps;
  for (uint32_t index = 0; index < load.clients; ++index) {
    gaps.push_back(draw_gaps(load.write_share, index));
  }
  return pinned_rate(load.clients, load.duration, [&](uint32_t index, const auto& stop) {
    return bare_loop(adapter.holder(index), {data.bytes().data(), 1}, gaps[index], stop);
  });
}

struct Peer {
  const char* name;
  double (*rate)(const Load&);
};

Figure distributed_against(const Peer& peer, const Load& load) {
  return ratio(
      rounds, [&] { return rate_of<Ours<DistributedLwLock>>(load); },
      [&] { return peer.rate(load); });
}

const Peer atomic_peer = {"atomic", rate_of<Ours<AtomicLwLock>>};

}  // namespace

TEST_CASE("distributed against every peer, read-mostly", "[locks][peers]") {
  for (const auto& [label, share] : {std::pair("reads alone", 0.0), {"1 write in 10,000", 1e-4}}) {
    const Load load = {.clients = 2, .write_share = share};
    show(fmt::format("distributed, 2 clients, {}", label),
         repeated(5, [&] { return rate_of<Ours<DistributedLwLock>>(load) / 1e6; }), "M/s");
    for (const Peer& peer :
         {Peer{"pthread_rwlock", rate_of<PthreadPeer>}, Peer{"ck_rwlock", rate_of<CkRwPeer>},
          Peer{"ck_brlock", rate_of<CkBrPeer>}, atomic_peer}) {
      show(fmt::format("  {}", peer.name), repeated(5, [&] { return peer.rate(load) / 1e6; }),
           "M/s");
      at_least(fmt::format("  against {}", peer.name), distributed_against(peer, load), 2, "x");
    }
  }
}

TEST_CASE("distributed against atomic, where it cannot win", "[locks][writes]") {
  for (const double share : {0.01, 0.1, 1.0}) {
    at_least(fmt::format("distributed / atomic, 2 clients, {}% writes", share * 100),
             distributed_against(atomic_peer, {2, share}), 0.8, "x");
  }
  for (const double share : {0.0, 1e-4, 0.01, 0.1, 1.0}) {
    at_least(fmt::format("distributed / atomic, 16 clients, {}% writes", share * 100),
             distributed_against(atomic_peer, {16, share, 60 * millisecond}), 0.8, "x");
  }
}

TEST_CASE("the harness costs little", "[locks][harness]") {
  const Figure overhead = repeated(11, [] {
    const double bare = atomic_peer.rate({.clients = 1, .write_share = 0.1});
    const Json point = test::point_of(
        "run lock --clients 1 --think 0 --hold 0 --pin compact --repeat 1 --duration 50ms");
    return 1e9 / point.at("throughput").at("median").get<double>() - 1e9 / bare;
  });
  at_most("run lock, one client: time an operation above a bare loop", overhead, 3, "ns");

  const Figure set_up = repeated(5, [] {
    constexpr int trials = 10;
    const test::Outcome outcome =
        test::shell(fmt::format("shmlab run lock --ops 1 --repeat {}", trials));
    REQUIRE(outcome.status == 0);
    return outcome.seconds * 1e3 / trials;
  });
  at_most("a trial's set-up and tear-down", set_up, 50, "ms");
}

}  // namespace shmlab::bench
