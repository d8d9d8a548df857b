#include <fmt/format.h>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {

namespace {

// In CPU seconds, or nothing if it takes over a minute.
std::optional<double> full_search_time(const char* checker, int clients, int rounds) {
  constexpr int timed_out = 124;
  const test::Outcome outcome =
      test::shell(fmt::format("timeout 60 ticket-schedules {} {} {}", checker, clients, rounds));
  if (outcome.status == timed_out) return std::nullopt;
  REQUIRE(outcome.status == 0);
  return std::stod(outcome.out);
}

}  // namespace

TEST_CASE("the checker covers the ticket lock 10 times as fast as Relacy", "[checker]") {
  struct Case {
    int clients = 0;
    int rounds = 0;
    double relacy_seconds = 0;
  } largest;
  for (const int clients : {2, 3, 4}) {
    for (int rounds = 1; const auto seconds = full_search_time("relacy", clients, rounds);
         ++rounds) {
      if (*seconds > largest.relacy_seconds) largest = {clients, rounds, *seconds};
      if (*seconds > 10) break;  // Each round multiplies its time by more than 6.
    }
  }
  const auto lead = [&] {
    return largest.relacy_seconds /
           full_search_time("shmlab", largest.clients, largest.rounds).value();
  };
  const std::string name = fmt::format("ticket lock, {} x {}", largest.clients, largest.rounds);
  show(name + ": Relacy's full search", largest.relacy_seconds, "s");
  at_least(name + ": against Relacy", repeated(5, lead), 10, "x");
}

TEST_CASE("the checker proves small cases within a minute each", "[checker]") {
  std::vector<std::string> cases = {"gather --queue lazy-send --clients 1 --ops 2 --message 40",
                                    "lock --lwlock atomic --clients 3 --ops 1"};
  for (const char* lock : {"tas", "ttas", "ticket", "mcs", "futex", "cohort"}) {
    cases.push_back(fmt::format("spin --spinlock {} --clients 3 --ops 1", lock));
    cases.push_back(fmt::format("spin --spinlock {} --clients 2 --ops 2", lock));
  }
  for (const std::string& what : cases) {
    const test::Outcome outcome =
        test::shell(fmt::format("timeout 61 shmlab check {} --search complete", what));
    CHECK_THAT(outcome.out, Catch::Contains("no schedule fails"));
    at_most("proving " + what, outcome.seconds, 60, "s");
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
