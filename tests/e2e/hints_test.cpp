// The `hints` workload in real processes. Its own invariants do most of the checking.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/settings/table.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/processes.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

// Of each page's 226 rows, 8 are dead, and 7 have a deleter to look up as well.
constexpr int rows = 226;
constexpr int live_rows = 218;
constexpr int lookups_per_page = rows + 7;

std::vector<std::string> correct_strategies() {
  std::vector<std::string> names;
  for (const Strategy& strategy : strategies_of("hints")) {
    if (strategy.correct) names.emplace_back(strategy.name);
  }
  return names;
}

bool needs_content_lock(const std::string& hints) {
  return hints == "flush-upgrade" || hints.starts_with("share-exclusive");
}

Json metrics_of(const std::string& settings) {
  return point_of("run hints --repeat 1 " + settings).at("metrics");
}

// On a busy machine, a short run can end before its flushers have been given a CPU.
Json metrics_once(const std::string& settings, const std::function<bool(const Json&)>& reached) {
  Json metrics;
  CAPTURE(settings);
  REQUIRE(eventually(
      [&] { return reached(metrics = metrics_of(settings + " --duration 40ms --warmup 0")); }));
  return metrics;
}

bool wrote_and_hinted(const Json& metrics) {
  return metrics.at("pages_written") > 0 && metrics.at("hints_set") > 0;
}

}  // namespace

TEST_CASE("no correct strategy tears a page or loses an update", "[hints]") {
  const std::string hints = GENERATE(from_range(correct_strategies()));
  std::vector<std::string> loads = {"--scan seq", "--scan index --writes 2 --io-depth 4",
                                    "--scan seq --writes 1 --unhinted 50 --postgres 9.4"};
  if (!needs_content_lock(hints)) loads.emplace_back("--scan unlocked --writes 1 --io-depth 3");
  for (const std::string& load : loads) {
    const Json metrics =
        metrics_once(fmt::format("--hints {} --clients 4 --flushers 2 --pages 8 {}", hints, load),
                     wrote_and_hinted);
    CHECK(metrics.at("torn_pages") == 0);
    if (hints != "no-checksum") CHECK(metrics.at("pages_changed_in_flight") == 0);
    CHECK((metrics.at("bytes_copied") > 0) == (hints == "copy" || hints == "bounce"));
    CHECK(metrics.at("flush_wait_ns_max") >= metrics.at("flush_wait_ns_mean"));
  }
}

TEST_CASE("no-copy tears a page, and the run names it", "[hints]") {
  const Json point = point_of(
      "run hints --hints no-copy --clients 4 --flushers 2 --pages 8 --duration 1s --warmup 0 "
      "--repeat 1",
      1);
  CHECK(point.at("metrics").at("torn_pages") > 0);
  CHECK(point.at("violations").at(0).at("kind") == "torn-page");
  CHECK_THAT(point.at("violations").at(0).at("message"), Catch::Matches(".*page [0-7] is torn.*"));
}

TEST_CASE("without checksums, pages change under the device", "[hints]") {
  const Json metrics = metrics_once("--hints no-checksum --pages 1", [](const Json& found) {
    return found.at("pages_changed_in_flight") > 0;
  });
  CHECK(metrics.at("torn_pages") == 0);
}

TEST_CASE("scans return the same rows under every strategy", "[hints]") {
  const std::string scan = GENERATE("seq", "index-only");
  const Json result = result_of(fmt::format(
      "compare hints --hints {} --scan {} --clients 2 --pages 8 --pattern zipf --writes 1 "
      "--ops {} --repeat 1",
      fmt::join(correct_strategies(), ","), scan, 100 * rows));
  for (const Json& point : result.at("points")) {
    CHECK(point.at("metrics").at("rows_returned") == 2 * 100 * live_rows);
    CHECK(point.at("metrics").at("rows_key_sum") ==
          result.at("points").at(0).at("metrics").at("rows_key_sum"));
  }
}

TEST_CASE("one scan hints every tuple, and a second looks nothing up", "[hints]") {
  const std::string alone = fmt::format(
      "--hints {} --scan {} --clients 1 --flushers 0 --pages 5 --ops {} --unhinted ",
      GENERATE(from_range(correct_strategies())), GENERATE("seq", "index"), 2 * 5 * rows);
  CAPTURE(alone);
  const Json kept = metrics_of(alone + "0");
  CHECK(kept.at("hints_set") == 5 * rows);
  CHECK(kept.at("hints_skipped") == 0);
  CHECK(kept.at("commit_log_lookups") == 5 * lookups_per_page);
  CHECK(metrics_of(alone + "100").at("hints_set") == 2 * 5 * rows);
}

TEST_CASE("a commit that is not yet flushed gets no hint", "[hints]") {
  const Json metrics = metrics_of("--clients 1 --flushers 0 --pages 2 --writes 1 --ops 100000");
  CHECK(metrics.at("hints_deferred") > 0);
  CHECK(metrics.at("updates") == Approx(1000).epsilon(0.2));
}

TEST_CASE("writes in flight are bounded by io-depth and by the bounce buffers", "[hints]") {
  const auto in_flight = [](const std::string& settings, int expected) {
    const Json metrics = metrics_once(
        "--clients 1 --io-depth 16 " + settings,
        [=](const Json& found) { return found.at("writes_in_flight_max") >= expected; });
    CHECK(metrics.at("writes_in_flight_max") == expected);
    return metrics;
  };
  CHECK(in_flight("--hints flag", 16).at("bounce_bytes") == 0);
  CHECK(in_flight("--hints bounce --bounce-buffers 3 --flushers 2", 3).at("bounce_bytes") ==
        3 * 8192);
  CHECK_THAT(
      point_of("run hints --hints copy --io-depth 16 --ops 1000 --repeat 1").at("warnings").dump(),
      Contains("one write in flight"));
}

TEST_CASE("a write takes at least write-time", "[hints]") {
  const Json point = point_of("run hints --write-time 5ms --duration 100ms --repeat 1");
  CHECK(point.at("metrics").at("pages_written") <=
        point.at("trials").at(0).at("seconds").get<double>() / 0.005 + 1);
}

TEST_CASE("settings that cannot work are refused with the reason", "[hints]") {
  const auto refusal = [](const std::string& settings) {
    const Outcome outcome = shell("shmlab run hints " + settings);
    CHECK(outcome.status == 2);
    return outcome.err;
  };
  for (const std::string& hints : correct_strategies()) {
    if (!needs_content_lock(hints)) continue;
    CHECK_THAT(refusal("--scan unlocked --hints " + hints),
               Contains(hints) && Contains("content lock"));
  }
  CHECK_THAT(refusal("--pages 100 --buffers 99"), Contains("100 do not fit in 99 buffers"));
  CHECK_THAT(refusal("--pages 1TB"), Contains("at most 1048576"));
}

TEST_CASE("hints runs share a daemon's pool with each other and with evictions", "[hints]") {
  StandingDaemon daemon("--buffers 64 --checkpoint-interval 5ms --bgwriter-delay 1ms --hints " +
                        std::string(GENERATE("flag", "share-exclusive-batch")));
  const std::string hints = "attach hints --writes 1 --flushers 2 --pages 12" + daemon.flag();
  Marked evictor("exec shmlab attach buffers --pages 500 --writes 50 --duration 5min" +
                 daemon.flag());
  Marked other("exec shmlab " + hints + " --duration 5min");
  daemon.await_runs(2);
  for (int run = 0; run < 2; ++run)
    CHECK(point_of(hints + " --ops 200000").at("violations").empty());

  const Outcome too_large = shell("shmlab attach hints --pages 21" + daemon.flag());
  CHECK(too_large.status == 2);
  CHECK_THAT(too_large.err, Contains("20 of those are free"));
  CHECK(daemon.status().at("resets") == 0);
}

}  // namespace shmlab::test
