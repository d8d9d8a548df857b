// The shmlab command: whether its verdicts can be trusted, and how fast it answers.
#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "client/native/host_files.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

// Each comparison is a command of its own, with the default number of trials. These are shorter
// than the default, which makes them noisier and so both targets harder.
int count_verdicts(int comparisons, const std::string& arguments, const std::string& verdict) {
  int count = 0;
  for (int seed = 1; seed <= comparisons; ++seed) {
    const Json result = test::result_of(fmt::format("compare {} --seed {}", arguments, seed));
    count += result.at("verdicts").at(0).at("verdict") == verdict ? 1 : 0;
  }
  return count;
}

double false_alarms() {
  return 100 -
         count_verdicts(100, "lock --lwlock atomic,atomic --duration 20ms --warmup 5ms", "same");
}

// Spells of work and of rest, each from less than a trial to most of a comparison.
void come_and_go(const std::stop_token& stop, unsigned seed) {
  using Clock = std::chrono::steady_clock;
  std::mt19937 random(seed);
  const auto spell = [&] { return std::chrono::milliseconds(10 + random() % 400); };
  while (!stop.stop_requested()) {
    for (const auto end = Clock::now() + spell(); Clock::now() < end;) continue;
    std::this_thread::sleep_for(spell());
  }
}

}  // namespace

TEST_CASE("a strategy is seldom called different from itself", "[verdicts][quiet]") {
  at_most("false alarms, quiet machine", false_alarms(), 8, "in 100");
}

TEST_CASE("nor when other load comes and goes", "[verdicts][loaded]") {
  std::vector<std::jthread> load;
  for (const int cpu : allowed_cpus()) load.emplace_back(come_and_go, cpu);
  at_most("false alarms, varying load", false_alarms(), 8, "in 100");
}

TEST_CASE("a fifth more work is noticed", "[verdicts][power]") {
  const test::TempFolder folder;
  const std::string file = folder.write("more.toml", R"(workload = "lock"
step = [{think = "200ns", hold = "50ns"}, {think = "240ns", hold = "60ns"}])");
  at_least("20% more work detected",
           count_verdicts(20, file + " --duration 50ms --warmup 10ms", "slower"), 18, "in 20");
}

TEST_CASE("small commands answer at once", "[command]") {
  const test::TempFolder folder;
  const std::string status = "status --socket " + folder.path("socket");
  const test::Started daemon("exec shmlabd --socket " + folder.path("socket"));
  REQUIRE(test::eventually([&] { return test::shell("shmlab " + status).status == 0; }));
  for (const std::string& command : {std::string("--help"), std::string("list"), status}) {
    const auto milliseconds = [&] {
      const test::Outcome ten =
          test::shell("for i in $(seq 10); do shmlab " + command + " || exit; done");
      REQUIRE(ten.status == 0);
      return ten.seconds * 100;
    };
    at_most("shmlab " + command.substr(0, command.find(' ')), repeated(7, milliseconds), 20, "ms");
  }
}

TEST_CASE("time and memory are linear in the number of points", "[command][points]") {
  const auto compare = [](int seeds) {
    test::Outcome outcome =
        test::shell(fmt::format("shmlab compare counter --machine xeon-4s32c --ops 1 --counter "
                                "add,cas --seed $(seq -s, {})",
                                seeds));
    REQUIRE(outcome.status == 0);
    return outcome;
  };
  const test::Outcome small = compare(500);
  const test::Outcome large = compare(5000);
  show("10,000 points", large.seconds, "s");
  // A fifth is allowed for noise, and for the logarithm of sorting.
  const Figure growth = ratio(
      3, [&] { return compare(5000).seconds / 10; }, [&] { return compare(500).seconds; });
  at_most("time per point, 10,000 against 1,000", growth, 1.2, "x");
  at_most("memory per point, 10,000 against 1,000",
          static_cast<double>(large.peak_bytes) / static_cast<double>(small.peak_bytes) / 10, 1,
          "x");
}

}  // namespace shmlab::bench
