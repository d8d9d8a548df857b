// The daemon under abuse and under crowds: too slow, or too dependent on time, for the test suite.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "client/native/host_files.hpp"
#include "config/settings/table.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::bench {

TEST_CASE("500 kills and stops at random moments", "[soak][kills]") {
  const std::vector<std::string> workloads = test::busy_workloads();
  double faults = 0;
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const std::string& workload = workloads[seed % workloads.size()];
    const std::string fault = test::fault_after_random_signal(workload, seed);
    if (!fault.empty()) fmt::print("{}, seed {}: {}\n", workload, seed, fault);
    faults += fault.empty() ? 0 : 1;
  }
  at_most("hangs, leftovers and false successes in 500 kills and stops", faults, 0, "");
}

TEST_CASE("1024 clients finish on time", "[soak][crowd]") {
  std::vector<std::string> runs = test::own_workloads();
  runs.insert(runs.end(), {"spin --spinlock ticket", "spin --spinlock mcs"});
  for (const std::string& run : runs) {
    const test::Outcome outcome =
        test::shell("shmlab run " + run + " --clients 1024 --duration 1s --warmup 0 --repeat 1");
    CAPTURE(outcome.out, outcome.err);
    CHECK(outcome.status == 0);
    at_most("1024 clients, time beyond the duration: " + run, outcome.seconds - 1, 5, "s");
  }
}

TEST_CASE("one daemon serves 2000 attached runs", "[soak][attach]") {
  test::StandingDaemon daemon;
  const std::string folder = fmt::format("/proc/{}/", daemon.process().pid());
  const auto serve = [&](int runs) {
    for (int run = 0; run < runs; ++run) {
      const char* const workload = std::array{"lock", "spin", "counter", "snapshot"}.at(run % 4);
      REQUIRE(
          test::shell(fmt::format("shmlab attach {} --ops 10{}", workload, daemon.flag())).status ==
          0);
    }
    usleep(100'000);  // Lets it see the last connection close.
    const std::filesystem::directory_iterator descriptors(folder + "fd");
    return std::pair<double, double>(number_after(read_kernel_file(folder + "status"), "VmRSS:"),
                                     std::distance(descriptors, {}));
  };
  const auto [memory_before, descriptors_before] = serve(200);
  const auto [memory_after, descriptors_after] = serve(1800);
  at_most("the daemon's growth from 200 to 2000 runs", memory_after - memory_before, 512, "kB");
  at_most("  in descriptors", descriptors_after - descriptors_before, 0, "");
}

}  // namespace shmlab::bench
