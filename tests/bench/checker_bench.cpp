#include <fmt/format.h>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {

TEST_CASE("the checker runs twice the schedules of Relacy", "[checker]") {
  for (const int clients : {2, 3}) {
    const auto rate_of = [clients](const char* checker) {
      return [=] {
        const test::Outcome outcome =
            test::shell(fmt::format("ticket-schedules {} {}", checker, clients));
        REQUIRE(outcome.status == 0);
        return std::stod(outcome.out);
      };
    };
    const std::string name = fmt::format("ticket lock, {} clients", clients);
    show(name + ": schedules", repeated(3, rate_of("shmlab")), "a second");
    at_least(name + ": against Relacy", ratio(9, rate_of("shmlab"), rate_of("relacy")), 2, "x");
  }
}

TEST_CASE("the checker finds each known bug within 10 s, on ten seeds", "[checker]") {
  for (const char* what : {"lock --lwlock no-recheck", "gather --latch unfenced",
                           "buffers --freelist untagged", "hints --hints no-copy"}) {
    double slowest = 0;
    for (int seed = 1; seed <= 10; ++seed) {
      const test::Outcome outcome =
          test::shell(fmt::format("shmlab check {} --seed {}", what, seed));
      CHECK(outcome.status == 1);
      slowest = std::max(slowest, outcome.seconds);
    }
    at_most(fmt::format("check {}: slowest", what), slowest, 10, "s");
  }
}

}  // namespace shmlab::bench
