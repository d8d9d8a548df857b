#include "tests/support/traces.hpp"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {

TEST_CASE("standard input is read once and replayed at every point", "[traces]") {
  const Outcome outcome = shell(
      "(echo page; seq 100; seq 100) | gzip | shmlab compare buffers --trace - --buffers 128 "
      "--lwlock cas,atomic --clients 1 --repeat 2 --format json");
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  const Json points = outcome.json().at("points");
  REQUIRE(points.size() == 2);
  for (const Json& point : points) {
    CHECK(point["metrics"]["hits"] == 100);
    CHECK(point["metrics"]["misses"] == 100);
  }
}

TEST_CASE("a pg_waldump trace hits preloaded pages, and says what it leaves out", "[traces]") {
  const TempFolder folder;
  const std::string trace = folder.write("wal",
                                         "rmgr: Heap desc: UPDATE, blkref #0: rel 1663/5/900 blk "
                                         "7, blkref #1: rel 1663/5/900 blk 8\n");
  const std::string preload = folder.write("pool", "1,900,1663,5,0,7,t,5,0\n2,,,,,,,,\n");
  const Json point = point_of(fmt::format(
      "run buffers --trace {} --preload {} --buffers 16 --clients 1 --repeat 1", trace, preload));
  CHECK(point["metrics"]["hits"] == 1);
  CHECK(point["metrics"]["misses"] == 1);
  CHECK_THAT(point["warnings"].dump(), Catch::Contains("changed pages only"));
}

TEST_CASE("a bad trace, or one past a limit, exits 2 in little memory", "[traces]") {
  const TempFolder folder;
  const std::string sparse = folder.write("sparse", oracle_record(1));
  std::filesystem::resize_file(sparse, 24 * uint64_t{4'000'000'001});
  const auto [source, trace, message] = GENERATE(table<std::string, std::string, std::string>({
      {"printf '1\\n2\\nx\\n'", "-", "standard input, line 3"},
      {"true", "-", "empty"},
      {"yes | tr -d '\\n'", "-", "limit of 8MB"},
      {"(echo '\"'a; yes)", "-", "line 1: a quote opens here"},
      {"yes 0 1000000 0 0", "- --trace-format lis", "limit of 4000000000 requests"},
      {"printf '0 600000000 0 0\\n600000000 600000000 0 1\\n'", "-", "1000000000 distinct pages"},
      {"true", "sparse", "limit of 4000000000 requests"},
  }));
  const Outcome outcome =
      shell(fmt::format("cd {}; {} | shmlab run buffers --trace {}", folder.path(), source, trace));
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains(message));
#ifndef __SANITIZE_ADDRESS__
  CHECK(outcome.peak_bytes < 100 * megabyte);
#endif
}

}  // namespace shmlab::test
