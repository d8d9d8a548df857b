// The modelled machine on bare fibers. Virtual times do not depend on the host, so they are tested.
#include "config/settings/scenario.hpp"
#include "daemon/model/batches.hpp"
#include "tests/accuracy/sim/curves.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::accuracy {
namespace {

Machine two_sockets() {
  return {.name = "test",
          .sockets = 2,
          .cores_per_cluster = 4,
          .threads_per_core = 2,
          .handover_cluster_ns = 50,
          .handover_remote_ns = 150};
}

Machine one_cpu() { return {.name = "test", .cores_per_cluster = 1, .handover_cluster_ns = 50}; }

double ping_pong_ns(const Machine& machine, uint32_t other_cpu) {
  constexpr int round_trips = 300;
  Rig rig(machine, 2);
  const Word flag = rig.word();
  for (const uint64_t side : {0, 1}) {
    rig.start(side * other_cpu, [&, side] {
      for (int done = 0; done < round_trips;) done += rig.cas(flag, side, 1 - side) == side;
    });
  }
  return rig.run_to_end() / (2 * round_trips);
}

TEST_CASE("the agenda always gives its earliest slot", "[model]") {
  constexpr uint32_t slots = 37;
  sim::Agenda agenda(slots);
  std::vector<sim::Ticks> times(slots, sim::never);
  Random random(1);
  for (int step = 0; step < 2000; ++step) {
    const uint32_t slot = random.below(slots);
    agenda.set(slot, times[slot] = step % 5 == 4 ? sim::never : random.below(100));
    const auto first = std::ranges::min_element(times);
    REQUIRE(agenda.first_time() == *first);
    REQUIRE(agenda.first_slot() == first - times.begin());
  }
}

TEST_CASE("on every preset, a ping-pong takes the hand-over time of its file", "[model]") {
  const Machine machine = load_machine(GENERATE(from_range(data_file_names("machines"))));
  CAPTURE(machine.name);
  // A store-conditional moves the line twice, and a ping-pong is a queue too.
  const auto about = [&](double ns) {
    const double slowest = ns * std::max(machine.queued_share, 1.0);
    return Approx(machine.load_linked != 0 ? 2 * ns - machine.cas_ns : slowest).epsilon(0.25);
  };
  const auto siblings = static_cast<uint32_t>(machine.threads_per_core);
  CHECK(ping_pong_ns(machine, siblings) == about(machine.handover_cluster_ns));
  if (machine.sockets > 1) {
    const uint32_t next_socket = machine.cpu_count() / static_cast<uint32_t>(machine.sockets);
    CHECK(ping_pong_ns(machine, next_socket) == about(machine.handover_remote_ns));
  }
}

TEST_CASE("no add is lost and a lock excludes, on random machines", "[model]") {
  Random random(GENERATE(range(0, 25)));
  Machine machine = two_sockets();
  machine.sockets = 1 + random.below(4);
  machine.clusters_per_die = 1 + random.below(2);
  machine.cores_per_cluster = 1 + random.below(3);
  machine.threads_per_core = 1 + random.below(2);
  machine.load_linked = random.below(2);
  machine.keep_chance = 0.98 * random.unit();
  machine.time_slice_ns = 10'000;
  const uint32_t threads = 1 + random.below(40U);
  Rig rig(machine, threads);
  GlibcMutex mutex(rig);
  const std::array words = {rig.word(), rig.word(), rig.word(), rig.word()};
  for (uint32_t thread = 0; thread < threads; ++thread) {
    rig.start(std::nullopt, [&] {
      for (int round = 0; round < 30; ++round) {
        rig.cas_add(words[0]);
        mutex.lock();
        rig.increment(words[1]);
        mutex.unlock();
        while (rig.exchange(words[3], 1) != 0) rig.await(words[3], 0);
        rig.increment(words[2]);
        rig.store(words[3], 0);
        rig.work(random.below(300));
      }
    });
  }
  rig.run_to_end();
  for (const Word count : std::span(words).first(3)) CHECK(count.read() == 30 * threads);
}

TEST_CASE("a store waits in its buffer until a fence, light beside heavy included", "[model]") {
  const std::string fences = GENERATE("none", "full", "asymmetric");
  Rig rig(two_sockets(), 2);
  sim::Computer& computer = rig.computer();
  const std::array flags = {rig.word(), rig.word()};
  std::array<uint64_t, 2> seen = {};
  for (const uint32_t side : {0, 1}) {
    rig.start(8 * side, [&, side] {
      rig.load(flags[1 - side]);
      rig.work(10 * microsecond - computer.now());
      rig.store(flags[side], 1);
      if (fences == "full") computer.fence(cpu::seq_cst, {});
      if (fences == "asymmetric" && side == 1) computer.heavy_fence({});
      seen[side] = rig.load(flags[1 - side]);
    });
  }
  rig.run_to_end();
  CHECK((seen[0] + seen[1] == 0) == (fences == "none"));
}

TEST_CASE("a heavy fence takes time from every running CPU", "[model]") {
  const Machine machine = two_sockets();
  Rig rig(machine, 2);
  rig.start(0, [&] { rig.work(millisecond); });
  rig.start(8, [&] {
    CHECK(rig.computer().current_node() == 1);
    for (int fence = 0; fence < 100; ++fence) rig.computer().heavy_fence({});
  });
  CHECK(rig.run_to_end() == Approx(millisecond + 100 * machine.interrupt_ns).epsilon(0.01));
}

TEST_CASE("a spinner is parked, and still counts its spins", "[model]") {
  const Machine machine = two_sockets();
  Rig rig(machine, 2);
  const Word flag = rig.word();
  uint32_t spins = 0;
  rig.start(0, [&] {
    rig.work(millisecond);
    rig.store(flag, 1);
  });
  rig.start(4, [&] {
    uint64_t value = 0;
    spins = rig.computer().spin_while_equal(flag, value, UINT32_MAX, {});
  });
  CHECK(rig.run_to_end() == Approx(millisecond).epsilon(0.001));
  CHECK(spins == Approx(millisecond / (machine.pause_ns + machine.access_ns)).epsilon(0.01));
  CHECK(rig.computer().accesses() < 10);
}

TEST_CASE("two processes share one CPU in time slices", "[model]") {
  const Machine machine = one_cpu();
  Rig rig(machine, 2);
  std::array<double, 2> ended = {};
  for (double& end : ended) {
    rig.start(std::nullopt, [&] {
      rig.work(100 * millisecond);
      end = static_cast<double>(rig.computer().now());
    });
  }
  CHECK(rig.run_to_end() == Approx(200 * millisecond).epsilon(0.001));
  CHECK(std::abs(ended[0] - ended[1]) <= machine.time_slice_ns);
  CHECK(rig.computer().cpu_time() == Approx(200 * millisecond).epsilon(0.001));
}

TEST_CASE("a sleep ends at its timeout, and one that nobody ends is seen", "[model]") {
  std::optional<Rig> owner(std::in_place, one_cpu(), 1);
  Rig& rig = *owner;
  const Word word = rig.word(4);
  bool unwound = false;
  rig.start(0, [&] {
    const std::shared_ptr<void> guard(nullptr, [&](void*) { unwound = true; });
    CHECK(rig.computer().wait(word, 1, second, {}) == cpu::WaitResult::woken);
    CHECK(rig.computer().wait(word, 0, second, {}) == cpu::WaitResult::timed_out);
    CHECK(rig.computer().now() == Approx(second).epsilon(0.001));
    rig.sleep_on(word, 0);
  });
  CHECK_THROWS_WITH(rig.run_to_end(), Catch::Contains("deadlocked"));
  CHECK_FALSE(unwound);
  owner.reset();
  CHECK(unwound);
}

TEST_CASE("batches merge without losing operations, and notice a drift", "[model]") {
  sim::Batches steady(0, microsecond, 0);
  sim::Batches rising(0, microsecond, 0);
  while (steady.next_end() < millisecond) steady.add(steady.next_end() / 10);
  while (rising.next_end() < millisecond) rising.add(rising.next_end() * rising.next_end());
  CHECK(steady.count() >= sim::Batches::enough);
  CHECK(steady.steadiness().error == 0);
  CHECK(steady.steadiness().drift == 0);
  CHECK(rising.steadiness().drift > 0.3);
}

TEST_CASE("every microbenchmark runs, and is slower with rivals", "[model][accuracy]") {
  const Machine machine = two_sockets();
  std::vector<Point> points;
  const auto add = [&](const char* source, const char* benchmark, const char* variant) {
    for (const uint32_t threads : {source == std::string("folly") ? 1 : 2, 16}) {
      points.push_back({source, "test", benchmark, variant, threads, {}, "ns_per_op_thread"});
    }
  };
  for (const char* name : {"incdec_refcount", "cas_lockref", "cas_rw_lock", "swap_mutex",
                           "ticket_spinlock", "queued_spinlock"}) {
    add("lockhammer", name, "hold0_think0");
  }
  for (const char* name : {"atomic_add", "cas_add", "mutex_add", "mutex3", "pure_spin",
                           "pause_spin", "ticket_spin", "ticket_yield", "queued_fifo"}) {
    add("downs", name, "tight_loop");
  }
  for (const char* name : {"ring_faa", "ring_cas", "ring_spinlock", "ring_mutex"}) {
    add("atomic_queue", name, "interleaved");
  }
  for (const char* name : {"std_mutex", "microspin", "fetch_add_5_lines", "fetch_xor", "cas"}) {
    add("folly", "smalllocks_short", name);
  }
  add("folly", "rw_reads", "rwspin");
  add("folly", "rw_all_write", "pthread_mutex");
  const auto predictions = predict(points, std::vector(points.size(), &machine), Effort::fit);
  for (size_t index = 0; index < points.size(); index += 2) {
    CAPTURE(curve_of(points[index]));
    CHECK(predictions[index].value() < predictions[index + 1].value());
  }
}

TEST_CASE("a fit recovers a parameter, and never looks at what is left out", "[model][accuracy]") {
  Machine real = one_cpu();
  real.cores_per_cluster = 8;
  Machine start = real;
  start.fitted_to = {"incdec_refcount"};
  real.queued_share = 0.8;
  std::vector<Point> points;
  for (const uint32_t threads : {1, 2, 4, 8}) {
    points.push_back(
        {"lockhammer", "test", "incdec_refcount", "hold0_think0", threads, {}, "ns_per_op_system"});
    points.back().value = predict({points.back()}, {&real}, Effort::report).front();
  }
  points.push_back(
      {"lockhammer", "test", "swap_mutex", "hold0_think0", 8, 1e6, "ns_per_op_system"});
  const Machine fitted = fit(start, points);
  CHECK(fitted.queued_share > 0.6);
  CHECK(fitted.fitted_error_percent < 10);
  CHECK(fitted.held_out_error_percent > 99);
}

}  // namespace
}  // namespace shmlab::accuracy
