// Whether a prediction's intervals and verdicts mean what they say, over many seeds.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

constexpr int seeds = 20;

// Two rivals each.
constexpr std::array comparisons = {
    "lock --lwlock atomic,cas --clients 8 --machine xeon-4s32c",
    "lock --lwlock spinlock,atomic --clients 16 --shared 100 --machine graviton2-64c",
    "lock --lwlock xadd,phase-fair --clients 4 --shared 50 --machine epyc-1s64c",
    "spin --spinlock ticket,mcs --clients 12 --machine xeon-2s64c",
    "spin --spinlock ttas,futex --clients 4 --locks 2 --machine xeon-4s32c",
    "counter --counter add,cas --clients 16 --machine xeon-4s32c",
    "counter --counter add,sharded --clients 2 --machine epyc-2s192c",
    "snapshot --procarray plain,dense --writes 50 --clients 8 --machine xeon-4s32c",
    "buffers --postgres 9.6,18 --clients 4 --machine graviton2-64c",
    "pgbench --postgres 9.6,18 --clients 4 --machine xeon-2s64c",
};

struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

struct Tally {
  double held = 0;
  double intervals = 0;

  void add(const std::vector<Estimate>& estimates) {
    double whole = 0;
    for (const Estimate& estimate : estimates)
      whole += estimate.value / static_cast<double>(estimates.size());
    for (const Estimate& estimate : estimates) {
      ++intervals;
      held += estimate.low <= whole * (1 + 1e-9) && whole * (1 - 1e-9) <= estimate.high ? 1 : 0;
    }
  }
  double percent() const { return 100 * held / intervals; }
};

std::map<std::string, Estimate> estimates_of(const Json& point) {
  const auto estimate = [](const Json& value, const Json& interval) {
    return Estimate{value.get<double>(), interval.at("low").get<double>(),
                    interval.at("high").get<double>()};
  };
  std::map<std::string, Estimate> all;
  all["throughput"] = estimate(point["throughput"]["median"], point["throughput"]);
  for (const auto& [name, interval] : point["intervals"].items()) {
    if (name.ends_with("/s")) {
      double rate = 0;
      for (const Json& trial : point["trials"]) {
        rate += trial["metrics"].at(name.substr(0, name.size() - 2)).get<double>() /
                trial["seconds"].get<double>() / static_cast<double>(point["trials"].size());
      }
      all[name] = estimate(rate, interval);
    }
    for (const Json* figures : {&point["latency_ns"], &point["metrics"], &point}) {
      if (figures->contains(name)) all[name] = estimate(figures->at(name), interval);
    }
  }
  return all;
}

// Empty if the point cannot be judged by that metric.
std::string verdict_by(const std::string& metric, const std::string& file) {
  const Json verdicts = test::result_of("report " + file + " --rank " + metric)["verdicts"];
  return verdicts.empty() ? "" : verdicts[0]["verdict"].get<std::string>();
}

}  // namespace

TEST_CASE("a prediction's intervals hold, and its verdicts agree", "[intervals]") {
  const test::TempFolder folder;
  const std::string file = folder.path("result.json");
  Tally of_throughput;
  Tally of_all;
  double opposed = 0;
  for (const char* comparison : comparisons) {
    std::map<std::pair<size_t, std::string>, std::vector<Estimate>> estimates;
    std::map<std::string, std::set<std::string>> verdicts;
    for (int seed = 1; seed <= seeds; ++seed) {
      const Json points = test::result_of(
          fmt::format("compare {} --seed {} --output {}", comparison, seed, file))["points"];
      for (size_t index = 0; index < points.size(); ++index) {
        for (const auto& [name, estimate] : estimates_of(points[index]))
          estimates[{index, name}].push_back(estimate);
      }
      for (const auto& entry : estimates_of(points[0]))
        verdicts[entry.first].insert(verdict_by(entry.first, file));
    }
    for (const auto& [key, each] : estimates) {
      of_all.add(each);
      if (key.second == "throughput") of_throughput.add(each);
    }
    for (const auto& [metric, seen] : verdicts) {
      if (!seen.contains("faster") || !seen.contains("slower")) continue;
      ++opposed;
      WARN(comparison << " --rank " << metric);
    }
  }
  at_least("intervals of throughput that hold the mean", of_throughput.percent(), 90, "%");
  at_least("intervals of any metric that hold the mean", of_all.percent(), 90, "%");
  at_most("metrics on which two seeds give opposite verdicts", opposed, 0, "");
}

TEST_CASE("a predicted difference of 1.5 times is found", "[intervals]") {
  const test::TempFolder folder;
  const std::string scenario = folder.write("slower.toml", R"(
    workload = "lock"
    machine = "xeon-4s32c"
    clients = 8
    shared = 50
    [[experiment]]
    [[experiment.step]]
    label = "short"
    hold = "10us"
    [[experiment.step]]
    label = "long"
    hold = "16us"
  )");
  double found = 0;
  std::vector<double> ratios;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Json verdict =
        test::result_of(fmt::format("compare {} --seed {}", scenario, seed))["verdicts"].at(0);
    found += verdict["verdict"] == "slower" ? 1 : 0;
    ratios.push_back(1 / verdict["ratio"].get<double>());
  }
  show("the difference", ratios, "x");
  at_least("seeds of 20 that find it", found, 18, "");
}

}  // namespace shmlab::bench
