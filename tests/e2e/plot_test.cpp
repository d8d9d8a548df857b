#include <fmt/format.h>

#include <filesystem>

#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {

using Catch::Contains;

TEST_CASE("a plot names its workload and machine, and whether it is a prediction", "[plot]") {
  const auto [arguments, subtitle, label] = GENERATE(table<std::string, std::string, std::string>({
      {"compare lock --lwlock spinlock,atomic --clients 1,4 --ops 200 --machine xeon-4s32c",
       "lock, PREDICTED for xeon-4s32c", ">clients<"},
      {"compare lock --lwlock spinlock,atomic --ops 200 --repeat 2", "lock, measured on",
       ">atomic<"},
      {"run lock --ops 200 --machine xeon-4s32c", "lock, PREDICTED for xeon-4s32c", ">100%<"},
      {"compare buffers --trace - --buffers 64,128 --policy clock,lru", "buffers, measured by",
       ">1MB<"},
  }));
  const TempFolder folder;
  const Outcome outcome =
      shell(fmt::format("(seq 100; seq 100) | shmlab {} --output {} --output {}", arguments,
                        folder.path("a.svg"), folder.path("a.PNG")));
  CAPTURE(arguments, outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(read_file(folder.path("a.svg")), Contains(subtitle) && Contains(label));
  CHECK(read_file(folder.path("a.PNG")).starts_with("\x89PNG"));
}

TEST_CASE("a name in a plot stays text", "[plot]") {
  const TempFolder folder;
  const std::string clients = GENERATE("2", "2,4");
  const std::string scenario = folder.write("names.toml", fmt::format(R"(
workload = "lock"
title = '''`touch {0}`'; system "touch {0}"; #'''
[[experiment]]
step = [{{label = "<i>&x_1^2 %s @a", lwlock = "cas"}}, {{label = "b'\nsystem 'touch {0}'\\", lwlock = "atomic"}}]
)",
                                                                      folder.path("touched")));
  const Outcome outcome =
      shell(fmt::format("shmlab compare {} --clients {} --ops 100 --machine xeon-4s32c --output {}",
                        scenario, clients, folder.path("a.svg")));
  CAPTURE(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK_THAT(read_file(folder.path("a.svg")),
             Contains("&amp;x_1^2 %s @a") && Contains("`touch") && !Contains("<i>"));
  CHECK_FALSE(std::filesystem::exists(folder.path("touched")));
}

TEST_CASE("a plot that cannot be made is refused before the run", "[plot]") {
  const TempFolder folder;
  const Outcome missing = shell(
      "program=$(command -v shmlab); PATH=/nowhere $program run lock --duration 1h --output " +
      folder.path("a.png"));
  CHECK(missing.status == 2);
  CHECK_THAT(missing.err, Contains("needs gnuplot"));
  const Outcome check = shell("shmlab check lock --output " + folder.path("a.png"));
  CHECK(check.status == 2);
  CHECK_THAT(check.err, Contains("no figures to plot"));
}

}  // namespace shmlab::test
