// Comparing `buffers` or `policy` on a user's file.
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {
namespace {

using Catch::Contains;

// Four passes over 100 pages: the clock misses all of them in 64 buffers, and only the first in
// 128.
std::string looping_trace(const TempFolder& folder, std::string_view before = "") {
  std::string text;
  for (int i = 0; i < 400; ++i) text += fmt::format("{}{}\n", before, i % 100);
  return folder.write("trace", text);
}

std::string in_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

}  // namespace

TEST_CASE("comparing sizes on a trace answers in misses and in time", "[sizing]") {
  const TempFolder folder;
  const Outcome outcome =
      shell(fmt::format("shmlab compare buffers --trace {} --buffers 512kB,1MB --read-time 1s "
                        "--output {} --output {}",
                        looping_trace(folder), folder.path("r.json"), folder.path("r.html")));
  REQUIRE(outcome.status == 0);
  CHECK(outcome.err.empty());
  CHECK_THAT(
      in_one_line(outcome.out),
      Contains("400 requests for 100 distinct pages") && !Contains("ops/s") &&
          Contains(
              "Doubling the pool from 512kB to 1MB gives 75.0% fewer misses: 100 in place of 400"));
  CHECK(shell("shmlab report " + folder.path("r.json")).out == outcome.out);
  CHECK_THAT(read_file(folder.path("r.html")), Contains("75.0% fewer misses"));

  const Json point = Json::parse(read_file(folder.path("r.json")))["points"][1];
  CHECK(point["trials"].size() == 1);
  CHECK(point["sizing"] ==
        Json::parse(R"({"source": "requests", "requests": 400, "distinct_pages": 100,
                                           "exact": true, "read_seconds": 100})"));
}

TEST_CASE("counting gives the clock's figures, as the shared pool has them", "[sizing]") {
  const std::string compare =
      "awk 'BEGIN { for (i = 0; i < 9000; ++i) print i * i % 997 % (1 + i % 400) }' | "
      "shmlab compare buffers --trace - --buffers 5,64,1000 --format json --count-only ";
  const Json counted = shell(compare + "on").json()["points"];
  const Json shared = shell(compare + "off").json()["points"];
  REQUIRE(counted.size() == 3);
  for (size_t point = 0; point < counted.size(); ++point) {
    CHECK(counted[point]["locks"].empty());
    CHECK_FALSE(shared[point]["locks"].empty());
    for (const auto& [name, value] : counted[point]["metrics"].items()) {
      CAPTURE(point, name);
      const bool is_of_the_host =
          name == "cpu_seconds" || name == "context_switches" || name == "bgwriter_hibernations";
      if (!is_of_the_host) CHECK(value == shared[point]["metrics"][name]);
    }
  }
}

TEST_CASE("policies are judged by their misses, unless speed is asked for", "[sizing]") {
  const TempFolder folder;
  const std::string compare = "compare buffers --buffers 64 --trace " + looping_trace(folder);
  const Json verdicts = result_of(compare + " --policy clock,lru,optimal")["verdicts"];
  REQUIRE(verdicts.size() == 2);
  CHECK(verdicts[0]["metric"] == "misses");
  CHECK(verdicts[0]["reason"] == "no difference");
  CHECK(verdicts[1]["verdict"] == "faster");
  CHECK(verdicts[1]["low"].get<double>() == Approx(400.0 / (100 + 3 * 36)));

  for (const char* flags :
       {" --policy clock,lru --rank throughput", " --policy clock,lru --lwlock cas,atomic"}) {
    const Json timed = result_of(compare + flags + " --repeat 2");
    CHECK(timed["verdicts"][0]["metric"] == "throughput");
    CHECK(timed["points"][0]["settings"]["count-only"] == "off");
  }
}

TEST_CASE("a WAL dump or a snapshot cannot size a pool", "[sizing]") {
  const TempFolder folder;
  const std::string wal =
      looping_trace(folder, "rmgr: Heap desc: INSERT, blkref #0: rel 1663/5/9 blk ");
  const std::string snapshot = folder.write("pool", "1,900,1663,5,0,7,t,5,0\n");
  for (const std::string& flags : {"--trace " + wal, "--ops 50 --repeat 2 --preload " + snapshot}) {
    const Outcome outcome = shell(
        fmt::format("shmlab compare buffers --buffers 64,128 --policy clock,lru {} --output {}",
                    flags, folder.path("r.json")));
    REQUIRE(outcome.status == 0);
    CHECK_THAT(in_one_line(outcome.out),
               Contains("cannot size a pool") && Contains("bpftrace -e") && !Contains("fewer"));
    CHECK(Json::parse(read_file(folder.path("r.json")))["verdicts"].empty());
  }
  CHECK_THAT(point_of("run buffers --ops 5 --repeat 1 --preload " + snapshot)["warnings"].dump(),
             Contains("made up, with pattern uniform"));
}

}  // namespace shmlab::test
