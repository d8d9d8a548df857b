#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {

using Catch::Contains;

TEST_CASE("a failure is told as a story, and its token repeats it exactly", "[checker]") {
  const std::string what = GENERATE("lock --lwlock no-recheck", "gather --latch unfenced",
                                    "buffers --freelist untagged", "hints --hints no-copy");
  CAPTURE(what);
  const Json violation =
      point_of("check " + what + " --seed 3 --memory tso", 1).at("violations")[0];
  const std::string token = violation.at("replay");
  const Json again = point_of("check " + what + " --replay " + token, 1);
  CHECK(again.at("violations")[0] == violation);
  CHECK(again.at("metrics").at("schedules") == 1);
  CHECK(again.at("settings").at("memory") == "tso");
  CHECK(violation.at("story").size() <= 100);

  const Outcome shown = shell("shmlab check " + what + " --replay " + token);
  CHECK_THAT(shown.out, Contains("  shm/") && Contains("--replay " + token) && !Contains("../"));
}

TEST_CASE("the result says which search was done", "[checker]") {
  const Json sampled = point_of("check counter --schedules 50");
  CHECK(sampled.at("check").at("search") == "pct");
  CHECK(sampled.at("metrics").at("schedules") == 50);
  CHECK(point_of("check spin --clients 2 --preemptions 1").at("check").at("complete") == true);

  const Outcome cut_short = shell("shmlab check spin --search exhaustive --schedules 5");
  CHECK(cut_short.status == 0);
  CHECK_THAT(cut_short.out, Contains("UNFINISHED"));
}

TEST_CASE("weakening finds the latch's fence needed, on x86 too", "[checker]") {
  const std::string command = "check gather --latch signal --memory tso --weaken --schedules 1000";
  const Json barriers = point_of(command).at("check").at("barriers");
  std::vector<std::string> needed;
  for (const Json& barrier : barriers) {
    if (barrier.at("order") != "seq_cst") CHECK(barrier.at("verdict") == "no-effect");
    if (barrier.at("verdict") != "needed") continue;
    const std::string source = barrier.at("source");
    needed.push_back(source.substr(0, source.find(':')));
    const std::string token = barrier.at("violation").at("replay");
    CHECK(point_of(command + " --replay " + token, 1).at("violations")[0] == barrier["violation"]);
  }
  CHECK(needed == std::vector<std::string>(2, "shm/locks/latch/signal.hpp"));

  CHECK_THAT(shell("shmlab check spin --weaken --schedules 200").out,
             Contains("NEEDED, as acquire") && Contains("Without the release store at shm/locks"));
}

TEST_CASE("what the checker cannot do is refused, with the reason", "[checker]") {
  const auto [arguments, reason] = GENERATE(table<std::string, std::string>({
      {"check lock --clients 16", "at most 15 processes"},
      {"check lock --ops 1000000", "lower ops"},
      {"check buffers --buffers 1000000", "64MB"},
      {"check lock --replay nonsense", "not a whole token"},
      {"check lock --search pct --preemptions 1", "--preemptions has no effect"},
      {"run lock --memory tso", "--memory has no effect"},
  }));
  const Outcome outcome = shell("shmlab " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(reason));
}

}  // namespace shmlab::test
