// LISTEN and NOTIFY with real processes, against what real servers do.
#include <chrono>
#include <fstream>
#include <nlohmann/json.hpp>

#include "config/base/units.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

double private_bytes(pid_t pid) {
  std::ifstream rollup("/proc/" + std::to_string(pid) + "/smaps_rollup");
  double kilobytes = 0;
  for (std::string word; rollup >> word;) {
    if (word.starts_with("Private_") && rollup >> word) kilobytes += std::stod(word);
  }
  return kilobytes * kilobyte;
}

}  // namespace

TEST_CASE("notify wakes listeners as PostgreSQL 11 and 15 do", "[notify]") {
  const auto wakeups = [](const std::string& release) -> double {
    const Json point = test::point_of(
        "run notify --databases 40 --clients 1 --rate 100 --ops 100 --repeat 1 --postgres " +
        release);
    return point["metrics"]["wakeups_per_notification"];
  };
  at_least("notify, 80 listeners, as in 11", wakeups("11"), 76, "wake-ups a notification");
  at_most("notify, 80 listeners, as in 15", wakeups("15"), 2.1, "wake-ups a notification");
}

TEST_CASE("the notify-databases study finds the cure", "[notify]") {
  const test::Outcome outcome = test::shell("shmlab compare notify-databases --format json");
  REQUIRE(outcome.status == 0);
  const Json result = outcome.json();
  std::map<std::string, double> cpu_percent;
  for (const Json& point : result["points"]) {
    cpu_percent[point["settings"]["notify"]] = point["metrics"]["cpu_percent"];
  }
  at_least("notify-databases, CPU of broadcast over lazy",
           cpu_percent.at("broadcast") / cpu_percent.at("lazy"), 20, "x");
  at_most("notify-databases, whole study", outcome.seconds, 60, "s");
}

TEST_CASE("2000 listeners start quickly and stay small", "[notify]") {
  const std::string crowd = " notify --databases 1000 --listeners 2 --clients 1 ";
  const test::TempFolder folder;
  const std::string socket = " --socket " + folder.path("socket");
  const test::Started daemon("exec shmlabd" + socket);
  const auto status = [&] { return test::shell("shmlab status --format json" + socket); };
  REQUIRE(test::eventually([&] { return status().status == 0; }));
  const auto began = std::chrono::steady_clock::now();
  const test::Started run("exec shmlab attach" + crowd + "--duration 1min" + socket);
  Json runs;
  REQUIRE(test::eventually([&] {
    runs = status().json()["runs"];
    return !runs.empty() && runs[0]["ops"] > 0;
  }));
  const std::chrono::duration<double> start_up = std::chrono::steady_clock::now() - began;
  at_most("notify, start 2000 listeners", start_up.count(), 5, "s");

  // By then nearly every listener has been woken, and has touched all the memory that it needs.
  REQUIRE(test::eventually([&] { return status().json()["runs"][0]["ops"] > 10'000; }));
  double largest = 0;
  for (const Json& process : runs[0]["processes"]) {
    largest = std::max(largest, private_bytes(process["pid"]));
  }
  REQUIRE(largest > 0);
  at_most("notify, private memory of the largest of them", largest / megabyte, 1, "MB");
}

}  // namespace shmlab::bench
