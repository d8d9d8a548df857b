// The whole command, from a trace file to its printed result.
#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>
#include <random>
#include <sstream>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"
#include "tests/support/traces.hpp"

namespace shmlab::bench {
namespace {

constexpr int64_t zipf_requests = 10'000'000;
constexpr size_t zipf_pages = 1'000'000;

// Spreads small numbers over 64 bits, as hashed object ids are.
uint64_t scattered(uint64_t page) { return page * 0xD6E8FEB86659FD93; }

// The same Zipf (1.0) requests in three files. A page's number says nothing of its popularity.
struct ZipfTraces {
  ZipfTraces() {
    std::mt19937_64 random(1);
    std::vector<double> weights(zipf_pages);
    for (size_t rank = 0; rank < zipf_pages; ++rank) weights[rank] = 1.0 / double(rank + 1);
    std::ranges::shuffle(weights, random);
    std::discrete_distribution<uint32_t> pick(weights.begin(), weights.end());
    std::ofstream text(folder.path("text"));
    std::ofstream oracle(folder.path("oracleGeneral"));
    std::ofstream wide(folder.path("oracleGeneral-with-64-bit-ids"));
    std::vector<bool> seen(zipf_pages);
    for (int64_t i = 0; i < zipf_requests; ++i) {
      const uint32_t page = pick(random);
      seen[page] = true;
      text << page << '\n';
      oracle << test::oracle_record(page);
      wide << test::oracle_record(scattered(page));
    }
    distinct_pages = std::count(seen.begin(), seen.end(), true);
  }

  test::TempFolder folder;
  int64_t distinct_pages;
};

const ZipfTraces& zipf_traces() {
  static const ZipfTraces traces;
  return traces;
}

test::Outcome replay(const std::string& trace, int64_t requests, const std::string& feed = "",
                     const std::string& flags = "") {
  const test::Outcome outcome = test::shell(fmt::format(
      "{} shmlab run buffers --trace {} --buffers 100000 --clients 1 --repeat 1 --format json {}",
      feed, trace, flags));
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  REQUIRE(outcome.json()["points"][0]["metrics"]["ops"] == requests);
  return outcome;
}

double allowance_mb(int64_t requests, int64_t distinct_pages) {
  return static_cast<double>(8 * requests + 64 * distinct_pages) / megabyte;
}

}  // namespace

TEST_CASE("a trace replays at ten million requests a second", "[traces][replay]") {
  for (const char* name : {"text", "oracleGeneral", "oracleGeneral-with-64-bit-ids"}) {
    const std::string path = zipf_traces().folder.path(name);
    at_least(fmt::format("trace replay from {}, whole command", name),
             repeated(7, [&] { return zipf_requests / 1e6 / replay(path, zipf_requests).seconds; }),
             10, "M requests/s");
  }
}

TEST_CASE("a trace's misses are counted at fifteen million requests a second", "[traces][sizing]") {
  const std::string path = zipf_traces().folder.path("oracleGeneral");
  const auto rate = [&](const std::string& flags) {
    return repeated(5, [&] {
      return zipf_requests / 1e6 /
             replay(path, zipf_requests, "", "--count-only on " + flags).seconds;
    });
  };
  at_least("count-only replay from oracleGeneral, whole command", rate(""), 15, "M requests/s");
  for (const std::string policy : {"lru", "arc", "sieve", "s3-fifo", "optimal"})
    show("the same with " + policy, rate("--policy " + policy), "M requests/s");
}

TEST_CASE("eight sizes of a ten-million-request trace take under five seconds",
          "[traces][sizing]") {
  const auto curve_seconds = [] {
    const test::Outcome outcome = test::shell(
        "shmlab compare buffers --buffers 32MB,64MB,128MB,256MB,512MB,1GB,2GB,4GB --format json "
        "--trace " +
        zipf_traces().folder.path("oracleGeneral"));
    REQUIRE(outcome.status == 0);
    REQUIRE(outcome.json()["points"].at(7)["metrics"]["ops"] == zipf_requests);
    return outcome.seconds;
  };
  at_most("eight sizes of 10 million requests, whole command", repeated(5, curve_seconds), 5, "s");
}

TEST_CASE("a captured trace predicts a real server's misses", "[.capture]") {
  const test::TempFolder folder;
  const test::Outcome real = test::shell(
      fmt::format("{} {} 2048 200000", test::source_path("tests/bench/postgres_sizing.sh"),
                  folder.path("reads")));
  CAPTURE(real.out, real.err);
  REQUIRE(real.status == 0);
  std::istringstream rows(real.out);
  const Json ours =
      test::result_of("compare buffers --buffers 2048,4096 --trace " + folder.path("reads"));
  for (const Json& point : ours["points"]) {
    int buffers = 0;
    double requests = 0;
    double misses = 0;
    REQUIRE(rows >> buffers >> requests >> misses);
    REQUIRE(point["settings"]["buffers"] == buffers);
    show(fmt::format("the server's misses in {} buffers", buffers), misses / 1000, "thousand");
    at_most(fmt::format("our error in {} buffers", buffers),
            100 * std::abs(point["metrics"]["misses"].get<double>() / misses - 1), 5, "%");
  }
}

TEST_CASE("a hundred million requests replay in linear time and memory", "[traces][long]") {
  const auto replay_copies = [](int copies) {
    return replay("-", copies * zipf_requests,
                  fmt::format("for i in $(seq {}); do cat {}; done |", copies,
                              zipf_traces().folder.path("text")));
  };
  const double short_seconds = repeated(3, [&] { return replay_copies(1).seconds; }).median;
  const test::Outcome whole = replay_copies(10);
  show("100 million requests, time", whole.seconds, "s");
  at_most("100 million requests, time against 10 million", whole.seconds / short_seconds, 12, "x");
  // The largest process is the client, which maps the whole parsed trace.
  at_most("100 million requests, memory", static_cast<double>(whole.peak_bytes) / megabyte,
          allowance_mb(10 * zipf_requests, zipf_traces().distinct_pages), "MB");
}

TEST_CASE("a trace of distinct pages takes 64 bytes for each", "[traces][long]") {
  constexpr int64_t pages = 10'100'000;  // The table of page numbers has just doubled.
  const test::Outcome outcome =
      replay("-", pages, fmt::format("seq 1000000001 {} |", 1'000'000'000 + pages));
  // Here the largest is the parser, which writes the parsed trace without mapping it.
  const int64_t bytes = outcome.peak_bytes + pages * int64_t{sizeof(uint32_t)};
  at_most("10 million distinct pages, memory", static_cast<double>(bytes) / megabyte,
          allowance_mb(pages, pages), "MB");
}

}  // namespace shmlab::bench
