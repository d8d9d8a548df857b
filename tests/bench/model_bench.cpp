#include <nlohmann/json.hpp>

#include "config/settings/scenario.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

test::Outcome predict(const std::string& arguments) {
  test::Outcome outcome = test::shell("shmlab " + arguments + " --format json");
  REQUIRE(outcome.status == 0);
  return outcome;
}

// One seed, and so one core. Start-up counts against it.
Figure million_accesses_a_second(const std::string& arguments) {
  return repeated(3, [&] {
    const test::Outcome outcome = predict("run " + arguments + " --repeat 1");
    return outcome.json()["points"][0]["prediction"]["accesses"].get<double>() / 1e6 /
           outcome.seconds;
  });
}

std::vector<double> throughputs(const std::string& arguments) {
  std::vector<double> rates;
  const Json result = test::result_of("compare " + arguments);
  for (const Json& point : result["points"]) rates.push_back(point["throughput"]["median"]);
  return rates;
}

const std::string lwlocks = "lock --lwlock spinlock,cas,xadd,atomic,phase-fair,distributed";
const std::string spinlocks = "spin --spinlock tas,ttas,ticket,mcs,futex";
const std::string counters = "counter --counter add,cas,locked,sharded";

}  // namespace

TEST_CASE("the model is fast", "[model]") {
  for (const std::string workload : {"lock", "spin", "snapshot", "pgbench"}) {
    at_least("model, " + workload + ", 32 CPUs",
             million_accesses_a_second(workload + " --clients 32 --machine xeon-4s32c"), 20,
             "M accesses/s");
    at_least("model, " + workload + ", 192 CPUs",
             million_accesses_a_second(workload + " --clients 192 --machine epyc-2s192c"), 10,
             "M accesses/s");
  }
  const test::Outcome crowd = predict("run pgbench --clients 1024 --machine epyc-2s192c");
  at_most("model, pgbench, 1024 clients: memory", static_cast<double>(crowd.peak_bytes) / megabyte,
          1024, "MB");
}

TEST_CASE("each study is predicted within half a minute", "[model][studies]") {
  for (const std::string& study : data_file_names("studies")) {
    at_most("model, " + study, predict("compare " + study + " --machine xeon-4s32c").seconds, 30,
            "s");
  }
}

TEST_CASE("after calibrate, the model agrees with this host", "[model][calibrate]") {
  const test::TempFolder folder;
  REQUIRE(test::shell("shmlab calibrate --output " + folder.path("host.toml")).status == 0);
  const std::string natively = " --pin scatter --repeat 5 --duration 30ms --warmup 5ms";
  const std::string modelled = " --pin scatter --machine " + folder.path("host.toml");

  for (const std::string think : {"200ns", "0"}) {
    std::vector<double> errors;
    for (const std::string& workload : {lwlocks, spinlocks, counters}) {
      const std::string alone = workload + " --clients 1 --think " + think;
      const std::vector<double> real = throughputs(alone + natively);
      const std::vector<double> predicted = throughputs(alone + modelled);
      for (size_t index = 0; index < real.size(); ++index) {
        errors.push_back(100 * std::abs(predicted[index] / real[index] - 1));
      }
    }
    at_most("model against one native client, think " + think + ": median error", errors, 25, "%");
  }

  double pairs = 0;
  double right = 0;
  for (const std::string& rivals :
       {lwlocks + " --clients 2", spinlocks + " --clients 2", counters + " --clients 2",
        lwlocks + " --clients 2 --think 0", spinlocks + " --clients 2 --think 0",
        counters + " --clients 2 --think 0",
        std::string("gather --clients 1 --queue spinlock,full-barrier,batch,lazy-send,stream")}) {
    const std::vector<double> real = throughputs(rivals + natively);
    const std::vector<double> predicted = throughputs(rivals + modelled);
    for (size_t faster = 0; faster < real.size(); ++faster) {
      for (size_t slower = 0; slower < real.size(); ++slower) {
        if (real[faster] < 1.5 * real[slower]) continue;
        ++pairs;
        right += predicted[faster] > predicted[slower] ? 1 : 0;
        if (predicted[faster] <= predicted[slower])
          WARN(rivals << ": " << faster << ", " << slower);
      }
    }
  }
  at_least(fmt::format("model, two processes: of {} clear differences, ranked right", pairs),
           100 * right / pairs, 100, "%");
}

}  // namespace shmlab::bench
