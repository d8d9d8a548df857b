// What falls inside the measured time, and the laws that its figures obey on both timing engines.
#include <nlohmann/json.hpp>

#include "shm/core/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

const std::string modelled = " --machine xeon-4s32c";

double number(const Json& json) { return json.get<double>(); }
double seconds_of(const Json& point) { return point["trials"][0]["seconds"]; }

double cpus_used(const Json& point) {
  return number(point["metrics"]["cpu_seconds"]) / seconds_of(point);
}

std::string one_of(Random& random, const std::vector<std::string>& choices) {
  return choices.at(random.below(choices.size()));
}

std::string random_lock_workload(Random& random) {
  const std::string workload = one_of(random, {"lock", "spin", "counter", "snapshot"});
  if (workload == "lock") {
    return fmt::format("lock --lwlock {} --shared {} --hold {}ns",
                       one_of(random, {"spinlock", "cas", "atomic", "phase-fair"}),
                       random.below(101), random.below(2000));
  }
  if (workload == "spin") {
    return fmt::format("spin --spinlock {} --locks {} --hold {}ns",
                       one_of(random, {"ticket", "mcs", "futex"}), 1 + random.below(3),
                       random.below(2000));
  }
  if (workload == "counter") return "counter --counter " + one_of(random, {"add", "sharded"});
  return fmt::format("snapshot --writes {}", random.below(50));
}

void check_shares(const Json& point) {
  double total = 0;
  for (const Json& part : point["client_time"]) {
    CHECK(part["share"] >= 0);
    total += number(part["share"]);
  }
  CHECK(total <= 1.001);
}

}  // namespace

TEST_CASE("CPU time and shares stay within their bounds", "[window]") {
  Random random(GENERATE(range(1U, 13U)));
  const bool native = GENERATE(false, true);
  const std::string workload =
      random.below(2) == 0 ? random_lock_workload(random)
                           : one_of(random, {"buffers", "pgbench", "gather", "notify", "hints"});
  const std::string command =
      fmt::format("run {} --clients {} --repeat 1 {}", workload, 1 + random.below(native ? 2 : 12),
                  random.below(2) == 0 ? "--ops 300"
                  : native             ? "--duration 40ms"
                                       : "--duration 2ms") +
      (native ? "" : modelled);
  CAPTURE(command);
  const Json point = point_of(command);
  // The kernel's CPU clock of a running process is up to a tick old.
  const double slack = native ? 0.01 : 1e-6;
  CHECK(number(point["metrics"]["cpu_seconds"]) <=
        number(point["processes"]) * (seconds_of(point) + slack));
  check_shares(point);
  if (native) return;
  double total = 0;
  for (const Json& share : point["prediction"]["time_split"]) total += number(share);
  CHECK(total == Approx(1));
}

TEST_CASE("Little's law holds", "[window]") {
  Random random(GENERATE(range(1U, 9U)));
  const bool native = GENERATE(false, true);
  const int clients = native ? 1 : 1 + random.below(12);
  // Natively, operations are long enough for every one to be timed.
  const std::string command =
      native ? fmt::format("run spin --hold {}us --duration 100ms", 100 + random.below(200))
             : "run " + random_lock_workload(random) + modelled;
  CAPTURE(command, clients);
  const Json point =
      point_of(fmt::format("{} --clients {} --think 0 --repeat 1", command, clients));
  if (point["latency_ns"]["mean"].is_null()) {
    CHECK(point["latency_ns"]["max"] > seconds_of(point) * 1e8);  // Some client was starved.
    return;
  }
  const double busy = number(point["throughput"]["median"]) * number(point["latency_ns"]["mean"]);
  CHECK(busy / 1e9 == Approx(clients).epsilon(0.15));
}

TEST_CASE("ops and duration agree on what an operation costs", "[window]") {
  Random random(GENERATE(range(1U, 7U)));
  const bool native = GENERATE(false, true);
  const std::string command =
      "run " + random_lock_workload(random) +
      (native
           ? " --clients 1 --think 20us --repeat 3"
           : fmt::format(" --clients {} --think 20us --repeat 1", 1 + random.below(4)) + modelled);
  CAPTURE(command);
  const auto cost = [&](const char* length) {
    const Json metrics = point_of(command + length)["metrics"];
    return number(metrics["cpu_seconds"]) / number(metrics["ops"]);
  };
  // Natively the bound only has to tell a leak of set-up from a noisy host.
  CHECK(cost(" --ops 2000") == Approx(cost(" --duration 40ms")).epsilon(native ? 0.5 : 0.05));
}

TEST_CASE("set-up and clean-up stay out of a run that ends by itself", "[window]") {
  const Json point = point_of(
      "run hints --clients 1 --buffers 16384 --pages 16384 --ops 10000 --repeat 1" + modelled);
  CHECK(cpus_used(point) <= number(point["processes"]));
}

TEST_CASE("an operation that outlasts the window shows", "[window]") {
  const Json point = point_of("run spin --hold 5ms --clients 8 --duration 200ms" + modelled);
  CHECK(point["latency_ns"]["max"] >= 150e6);
  CHECK(point["locks"][0]["contended"] > 0);
  CHECK(point["client_time"][0]["share"] == Approx(7.0 / 8).epsilon(0.02));
  CHECK(point["latency_ns"]["p99"].is_null());

  const Json stalled =
      point_of("run lock --rate 1000 --stall 1s --stalls 50 --warmup 0 --repeat 1" + modelled +
               " --duration 200ms");
  CHECK(stalled["latency_ns"]["max"] >= 50e6);
}

TEST_CASE("a stall ends with its trial", "[window]") {
  Started run("exec shmlab run lock --stall 1min --stalls 1000 --duration 50ms --repeat 1");
  CHECK(run.wait(50).status == 0);
}

TEST_CASE("the model gives as many stalls as were asked for", "[window]") {
  const Json point = point_of(
      "run lock --clients 2 --think 100us --stall 500us --stalls 1000 --duration 1s --repeat 1" +
      modelled);
  CHECK(point["metrics"]["stalls"] == Approx(2000).epsilon(0.05));
}

TEST_CASE("blocked backends are not diluted by their drivers, nor a commit wait lost", "[window]") {
  const Json blocked = point_of(
      "run pgbench --clients 8 --buffers 64 --read-time 5ms "
      "--duration 200ms --repeat 1" +
      modelled);
  CHECK(blocked["client_time"][0]["share"] > 0.9);
  const Json notify =
      point_of("run notify --commit-time 1ms --duration 20ms --repeat 1" + modelled);
  CHECK(notify["waits_ns"]["WalSync"] > 0);
}

TEST_CASE("a measured point records where its memory lay", "[window]") {
  const Json placement = point_of("run lock --ops 100 --repeat 1")["placement"];
  CHECK(placement["bytes"] > 0);
  CHECK(placement["huge_page_bytes"] <= placement["bytes"]);
  CHECK_FALSE(placement["bytes_by_node"].empty());
}

}  // namespace shmlab::test
