#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

test::Outcome one_operation(const std::string& arguments) {
  test::Outcome outcome =
      test::shell("shmlab run " + arguments + " --ops 1 --repeat 1 --format json");
  REQUIRE(outcome.status == 0);
  return outcome;
}

Figure seconds_for(const std::string& arguments) {
  return repeated(3, [&] { return one_operation(arguments).seconds; });
}

double megabytes(const test::Outcome& outcome) {
  return static_cast<double>(outcome.peak_bytes) / megabyte;
}

}  // namespace

TEST_CASE("a large pool starts quickly and in little memory", "[buffers]") {
  const std::string empty = "buffers --buffers 8GB";
  at_most("buffers, 8GB: the whole command", seconds_for(empty), 2, "s");
  at_most("buffers, 8GB: memory", megabytes(one_operation(empty)), 512, "MB");

  const std::string full = "pgbench --scale 5000 --buffers 8GB";
  const test::Outcome filled = one_operation(full);
  CHECK(filled.json()["points"][0]["metrics"]["buffers_used"] == 1 << 20);
  at_most("pgbench, scale 5000, 8GB filled: the whole command", seconds_for(full), 5, "s");
  at_most("pgbench, scale 5000, 8GB filled: memory", megabytes(filled), 1024, "MB");

  const auto seconds = [](const char* size) {
    return [=] { return one_operation(std::string("buffers --buffers ") + size).seconds; };
  };
  at_most("time for 16 million buffers, over 8 million",
          ratio(3, seconds("128GB"), seconds("64GB")), 2.3, "x");
}

// Run only when named, because installing Debian's postgresql also starts a system service.
TEST_CASE("pgbench's steps match a real server's", "[.postgres]") {
  const test::Outcome real = test::shell(test::source_path("tests/bench/postgres_counts.sh 1 10"));
  CAPTURE(real.out, real.err);
  REQUIRE(real.status == 0);
  std::istringstream rows(real.out);
  std::string scale;
  std::string script;
  std::map<std::string, double> theirs;
  int row_count = 0;
  for (; rows >> scale >> script >> theirs["accesses"] >> theirs["snapshots"]; ++row_count) {
    const Json ours = test::point_of(
        fmt::format("run pgbench --scale {} --script {} --ops 5000 --think 0 --commit-time 0 "
                    "--repeat 1",
                    scale, script))["metrics"];
    for (const auto& [step, count] : theirs) {
      const double own = ours[step + "_per_transaction"];
      at_most(fmt::format("{}, scale {}: {:.2f} {} against {}", script, scale, own, step, count),
              100 * std::abs(own / count - 1), script == "select-only" ? 5 : 15, "% off");
    }
  }
  CHECK(row_count == 4);
}

}  // namespace shmlab::bench
