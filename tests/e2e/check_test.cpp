#include <nlohmann/json.hpp>
#include <set>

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

TEST_CASE("a complete search proves, or says that it has not", "[checker]") {
  const std::string small = "check spin --clients 2 --ops 1 --search complete";
  const Json check = point_of(small).at("check");
  CHECK(check.at("search") == "complete");
  CHECK(check.at("proved") == true);
  CHECK(check.at("proof").at("every_draw") == true);
  CHECK_THAT(shell("shmlab " + small).out,
             Contains("no schedule fails") && Contains("load buffering"));

  CHECK(point_of(small + " --schedules 5").at("check").at("proved") == false);
  CHECK_THAT(shell("shmlab " + small + " --schedules 5").out,
             Contains("budget ran out") && !Contains("o schedule fails"));
  const Json endless = point_of("check gather --message 64kB --search complete").at("check");
  CHECK(endless.at("proof").at("outcome") == "schedule-too-long");
  CHECK(endless.at("proof").at("every_draw") == false);
}

TEST_CASE("a complete search finds each wrong strategy, and its token repeats it", "[checker]") {
  const std::string what = GENERATE(
      "lock --lwlock no-recheck --clients 2 --ops 1", "gather --latch unfenced --clients 1 --ops 1",
      "buffers --freelist untagged", "hints --hints no-copy --clients 1 --ops 1");
  CAPTURE(what);
  const Json point = point_of("check " + what + " --search complete --schedules 30000", 1);
  CHECK(point.at("check").at("proved") == false);
  const Json violation = point.at("violations")[0];
  const std::string token = violation.at("replay");
  CHECK(point_of("check " + what + " --replay " + token, 1).at("violations")[0] == violation);
}

TEST_CASE("a default check begins with the smallest configuration", "[checker]") {
  const Json check = point_of("check spin --schedules 20").at("check");
  CHECK(check.at("proved") == false);
  CHECK(check.at("proof").at("outcome") == "proved");
  CHECK(check.at("proof").at("clients") == 2);
  CHECK(check.at("proof").at("ops") == 1);
  CHECK(!point_of("check spin --schedules 20 --search pct").at("check").contains("proof"));
  const Json failed = point_of("check lock --lwlock no-recheck --schedules 1", 1);
  CHECK_THAT(failed.at("violations")[0].at("message"), Contains("with --clients 2 --ops 1"));
}

TEST_CASE("no process outlives a complete search that is killed", "[checker]") {
  const std::string signal = GENERATE("INT", "KILL");
  const Started check("exec shmlab check lock --search complete");
  const auto children_of = [](const std::string& pids) {
    return shell("pgrep -d, -P " + pids + " | tr -d '\\n'").out;
  };
  std::string team;
  REQUIRE(eventually([&] {
    const std::string simulator = children_of(std::to_string(check.pid()));
    return !simulator.empty() && !(team = children_of(simulator)).empty();
  }));
  shell("kill -" + signal + " " + std::to_string(check.pid()));
  CHECK(eventually([&] { return shell("ps -o stat= -p " + team + " | grep -v Z").out.empty(); }));
}

TEST_CASE("a token runs only on its own point of a list", "[checker]") {
  const std::string command = "check lock --lwlock atomic,no-recheck --schedules 100";
  const std::string token = result_of(command, 1).at("points")[1].at("violations")[0].at("replay");
  const Json points = result_of(command + " --replay " + token, 1).at("points");
  REQUIRE(points.size() == 1);
  CHECK(points[0].at("settings").at("lwlock") == "no-recheck");
  CHECK(shell("shmlab check lock --lwlock atomic,cas --replay " + token).status == 2);
}

TEST_CASE("a long operation is no livelock", "[checker]") {
  CHECK(point_of("check gather --message 64kB --clients 1 --ops 1 --schedules 3 --search pct")
            .at("violations")
            .empty());
  const Outcome too_long = shell("shmlab check gather --message 16MB --search pct");
  CHECK(too_long.status == 2);
  CHECK_THAT(too_long.err, Contains("too long to check"));
}

TEST_CASE("weakening proves a barrier unneeded only where it can finish", "[checker]") {
  const auto verdicts_with = [](const std::string& size) {
    const Json point = point_of("check spin --spinlock ticket --weaken --schedules 200 " + size);
    std::set<std::string> verdicts;
    for (const Json& barrier : point.at("check").at("barriers")) {
      verdicts.insert(barrier.at("verdict").get<std::string>());
    }
    return verdicts;
  };
  CHECK(verdicts_with("--clients 2 --ops 1") == std::set<std::string>{"needed", "not-needed"});
  CHECK(verdicts_with("--ops 3") == std::set<std::string>{"needed", "none-found"});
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
      {"check lock --search complete --preemptions 1", "--preemptions has no effect"},
      {"run lock --memory tso", "--memory has no effect"},
  }));
  const Outcome outcome = shell("shmlab " + arguments);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(reason));
}

}  // namespace shmlab::test
