// One suite for every registered lock, in real processes. The checker's tests run them on fibers.
#include <nlohmann/json.hpp>

#include "config/settings/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

std::vector<std::string> correct(std::string_view setting) {
  std::vector<std::string> names;
  for (const Strategy& strategy : strategies_of(setting)) {
    if (strategy.correct) names.emplace_back(strategy.name);
  }
  return names;
}

// The workload's own invariants do the checking; this makes sure that they had something to check.
// Pinned, because on a busy host the clients might otherwise all share one CPU and never race.
void require_clean_run(const std::string& arguments, int clients) {
  const Json point = point_of(
      fmt::format("run {} --clients {} --duration 60ms --warmup 0 --repeat 1 --pin scatter",
                  arguments, clients));
  CAPTURE(arguments, clients);
  CHECK(point.at("violations").empty());
  CHECK(point.at("metrics").at("ops") > 0);
}

}  // namespace

TEST_CASE("every LWLock keeps writers alone and loses no wake-up", "[locks]") {
  const std::string lock = "lock --think 0 --lwlock " + GENERATE(from_range(correct("lwlock")));
  const int clients = GENERATE(2, 16);
  require_clean_run(lock + " --shared 60 --conditional 20 --lines 2", clients);
  require_clean_run(lock + " --shared 99.9 --locks 2 --hold 0", clients);
}

TEST_CASE("every spinlock admits one holder, alone and inside an LWLock", "[locks]") {
  const std::string choice = " --think 0 --spinlock " + GENERATE(from_range(correct("spinlock")));
  require_clean_run("spin --conditional 20" + choice, GENERATE(2, 16));
  require_clean_run("lock --lwlock spinlock --shared 50" + choice, 2);
}

TEST_CASE("every ProcArray and counter keeps its invariants", "[locks]") {
  const int clients = GENERATE(2, 16);
  for (const std::string& name : correct("procarray")) {
    require_clean_run("snapshot --think 0 --writes 50 --idle 20 --procarray " + name, clients);
  }
  for (const std::string& name : correct("counter")) {
    require_clean_run("counter --think 0 --counter " + name, clients);
  }
}

TEST_CASE("counts are exact", "[locks]") {
  const Json lock = point_of("run lock --clients 3 --ops 10000 --repeat 1");
  CHECK(lock.at("metrics").at("ops") == 30000);
  CHECK(lock.at("locks").at(0).at("acquires") == 30000);
  CHECK(lock.at("fairness") == 1);

  const Json alone = point_of("run snapshot --clients 1 --ops 500 --writes 100 --repeat 1");
  CHECK(alone.at("metrics").at("xids") == 500);
  CHECK(alone.at("metrics").at("snapshots_reused") == 0);
  for (const Json& use : alone.at("locks")) CHECK(use.at("contended") == 0);
  const Json reading = point_of("run snapshot --clients 1 --ops 500 --writes 0 --repeat 1");
  CHECK(reading.at("metrics").at("snapshots_reused") == 499);
}

TEST_CASE("a strategy's own setting is compared by flag, and takes effect", "[locks]") {
  const Json result = result_of(
      "compare spin --spinlock mcs,cohort --cohort-passes 0,64 --clients 32 --lines 4 --duration "
      "1ms --machine xeon-4s32c");
  const Json& points = result.at("points");
  REQUIRE(points.size() == 3);
  CHECK_FALSE(points[0].at("settings").contains("cohort-passes"));
  CHECK(result.at("verdicts").size() == 2);
  CHECK(points[2]["throughput"]["median"] > 1.5 * points[1]["throughput"]["median"].get<double>());
}

TEST_CASE("a lost wake-up ends the run with the sleeper and its lock named", "[locks][faults]") {
  // Only a wake-up lost to the very last release goes uncured, so it takes many short trials.
  Json point;
  REQUIRE(eventually(
      [&] {
        point = shell(
                    "shmlab run lock --lwlock no-recheck --shared 0 --think 0 --hold 0 --lines 0 "
                    "--clients 2 --duration 2ms --warmup 0 --repeat 200 --format json")
                    .json()["points"][0];
        return !point.at("violations").empty();
      },
      120));
  CHECK(point.at("violations").at(0).at("kind") == "stall");
  CHECK_THAT(point.at("violations").at(0).at("message").get<std::string>(),
             Catch::Contains("test is held by nobody and waited for by client") &&
                 Catch::Contains("[exclusive]"));
}

}  // namespace shmlab::test
