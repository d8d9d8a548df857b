// The `gather` workload in real processes and under the checker. The leader verifies every tuple,
// and a run fails if one is lost, so a clean exit already says a good deal.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "config/settings/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

std::string list_of(std::string_view setting, std::string_view except = "") {
  std::string names;
  for (const Strategy& strategy : strategies_of(setting)) {
    if (!strategy.correct || strategy.name == except) continue;
    names += fmt::format("{}{}", names.empty() ? "" : ",", strategy.name);
  }
  return fmt::format(" --{} {}", setting, names);
}

Json points_of(const std::string& settings) {
  return result_of("compare gather --repeat 1 " + settings).at("points");
}

void check_each(const Json& points, const std::string& metric, int expected) {
  REQUIRE(points.size() > 1);
  for (const Json& point : points) {
    CAPTURE(point.at("settings").dump(), metric);
    CHECK(point.at("metrics").at(metric) == expected);
  }
}

}  // namespace

TEST_CASE("eight workers lose nothing, with every queue and reader", "[gather]") {
  const Json points = points_of("--clients 8 --ops 500 --ring 1000 --message 0-300" +
                                list_of("queue") + list_of("reader"));
  check_each(points, "messages", 8 * 500);
  check_each(points, "ops", 8 * 500);
  check_each(points, "bytes", points.front().at("metrics").at("bytes"));
}

TEST_CASE("every latch and ring index serves a ring that is always full or empty", "[gather]") {
  const Json points = points_of(
      "--clients 3 --ops 200 --ring 32 --message 24 --queue "
      "spinlock,lazy-send,stream" +
      list_of("latch") + list_of("ring-index"));
  check_each(points, "bytes", 3 * 200 * 24);
}

TEST_CASE("a megabyte passes through a ring of 64 bytes", "[gather]") {
  const Json point = point_of("run gather --ring 64 --message 1MB --clients 1 --repeat 1");
  CHECK(point.at("metrics").at("bytes") == 1 << 20);
}

TEST_CASE("a deadline ends a run in the middle of a message", "[gather]") {
  const Json points = points_of(
      "--ring 8 --message 32MB --clients 2 --duration 5ms --warmup 0 "
      "--queue local,global,lazy-send,stream");
  check_each(points, "messages", 0);
  CHECK_THAT(points.front().at("warnings").dump(), Contains("no operation was completed"));
}

TEST_CASE("a deadline loses no tuple that a worker held back", "[gather]") {
  for (const Json& point :
       points_of("--clients 4 --duration 5ms --warmup 1ms" + list_of("queue"))) {
    CHECK(point.at("violations").empty());
  }
}

TEST_CASE("Gather Merge reads every worker, and the leader's own scan", "[gather]") {
  const Json points = points_of(
      "--merge on --leader on --project on --clients 5 --ops 300 --ring 256 "
      "--message 8-400" +
      list_of("queue", "global"));
  check_each(points, "messages", 5 * 300);
  check_each(points, "ops", 6 * 300);
}

TEST_CASE("a leader that scans counts its own tuples too", "[gather]") {
  const Json points = points_of("--leader on --ops 300 --think 0,1us" + list_of("reader"));
  check_each(points, "leader_tuples", 300);
  check_each(points, "ops", 3 * 300);
}

TEST_CASE("a limit ends the run, and frees the workers that are blocked", "[gather]") {
  const std::string limited = "--limit 777 --clients 6 --ring 512 --message 0-700";
  check_each(points_of(limited + list_of("queue")), "ops", 777);
  check_each(points_of(limited + " --merge on --queue spinlock,stream"), "ops", 777);
}

TEST_CASE("lazy-send delays a slow worker's tuples until it has finished", "[gather]") {
  // Twenty tuples never fill a quarter ring, so half of them wait out nine gaps or more.
  const Json metrics =
      point_of("run gather --repeat 1 --clients 1 --ops 20 --think 1ms").at("metrics");
  CHECK(metrics.at("delay_ns_p50") > 4e6);
  CHECK(metrics.at("latch_sets") < 5);
  CHECK(metrics.at("blocked_empty_ns") > 0);
  CHECK(metrics.at("blocked_full_ns") == 0);
}

TEST_CASE("sticky starves workers, and round-robin does not", "[gather]") {
  // The limit is below what one ring holds, and the model starts all the workers together.
  const Json points = points_of(
      "--machine xeon-4s32c --queue rw-barrier --clients 4 --limit 1000 "
      "--leader-think 5us --reader sticky,round-robin");
  CHECK(points.at(0).at("metrics").at("worker_share_max") > 0.99);
  CHECK(points.at(1).at("metrics").at("worker_share_min") > 0.24);
  CHECK(points.at(1).at("worker_shares").size() == 4);
}

TEST_CASE("gather attaches to a daemon beside another workload", "[gather]") {
  StandingDaemon daemon("--latch futex");
  const Started other("exec shmlab attach lock --clients 1 --rate 100 --duration 10min" +
                      daemon.flag());
  daemon.await_runs(1);
  for (const char* queue : {"global", "stream"}) {
    const Json point = point_of(
        fmt::format("attach gather --queue {} --clients 3 --ops 5000{}", queue, daemon.flag()));
    CHECK(point.at("metrics").at("messages") == 3 * 5000);
    CHECK(point.at("settings").at("latch") == "futex");
  }
}

TEST_CASE("gather refuses what it cannot do, with the reason", "[gather]") {
  const auto [settings, reason] = GENERATE(table<std::string, std::string>({
      {"--message 1GB", "above the limit"},
      {"--message 600MB --clients 8", "above the limit of 4GB"},
      {"--merge on --queue global", "one shared ring"},
      {"--merge on --reader drain", "--reader has no effect"},
      {"--ring 65480 --ring-index mask", "power of two"},
      {"--ring 7", "below the minimum"},
      {"--leader on --rate 1000", "cannot be combined with rate"},
  }));
  const Outcome outcome = shell("shmlab run gather " + settings);
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Contains(reason));
}

TEST_CASE("the checker finds the unfenced latch's lost wake-up", "[gather][check]") {
  const Json point = point_of("check gather --latch unfenced --memory tso", 1);
  CHECK_THAT(point.at("violations").dump(), Contains("ExecuteGather") || Contains("MessageQueue"));
  CHECK(point_of("check gather --latch unfenced --memory sc --schedules 2000")
            .at("violations")
            .empty());
}

TEST_CASE("the checker passes every queue with every reader, merging and a limit",
          "[gather][check]") {
  const std::string settings =
      GENERATE(list_of("queue") + list_of("reader"), list_of("queue") + " --limit 2 --clients 3",
               list_of("queue", "global") + " --merge on --leader on");
  const Json points = result_of("check gather --schedules 200" + settings).at("points");
  CHECK(points.size() >= 10);
  for (const Json& point : points) CHECK(point.at("violations").empty());
}

}  // namespace shmlab::test
