// The new strategies on machines that the host is not. These figures are predictions.
#include <nlohmann/json.hpp>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

// Of the second point over the first.
Figure gain(const std::string& arguments) {
  const Json result = test::result_of("compare " + arguments);
  const Json& points = result.at("points");
  if (points.at(0).contains("unsettled") || points.at(1).contains("unsettled")) {
    WARN("not settled, so a bare ratio: " << arguments);
    return points[1]["throughput"]["median"].get<double>() /
           points[0]["throughput"]["median"].get<double>();
  }
  const Json& verdict = result.at("verdicts").at(0);
  Figure figure(verdict.at("ratio").get<double>());
  figure.low = verdict.at("low");
  figure.high = verdict.at("high");
  return figure;
}

const std::string on_192_cores = " --machine epyc-2s192c --clients 192 --think 0";

}  // namespace

TEST_CASE("the new strategies on large machines", "[predicted]") {
  at_least("predicted: distributed / atomic, read-only snapshot",
           gain("snapshot --lwlock atomic,distributed" + on_192_cores), 20, "x");
  at_least("predicted: best / 18, pgbench", gain("pgbench --postgres 18,best" + on_192_cores), 2,
           "x");
  at_least("predicted: best / 18, pgbench, all pages cached",
           gain("pgbench --postgres 18,best --buffers 256MB" + on_192_cores), 2, "x");
  for (const char* rival : {"ttas", "mcs"}) {
    show(fmt::format("predicted: cohort / {}, 4 sockets", rival),
         gain(fmt::format(
             "spin --spinlock {},cohort --machine xeon-4s32c --clients 64 --locks 2 --lines 4",
             rival)),
         "x");
  }
}

TEST_CASE("the profile 'best' loses nothing natively", "[best]") {
  // Within 2% is the same, as in a verdict.
  for (const char* settings : {"--think 0 --clients 1", "--think 0 --clients 2",
                               "--think 0 --clients 16", "--clients 2"}) {
    at_least(fmt::format("best / 18, pgbench {}", settings),
             gain(fmt::format("pgbench --postgres 18,best --duration 100ms {}", settings)), 0.98,
             "x");
  }
}

TEST_CASE("phase-fair spares writers a long wait", "[fairness]") {
  const std::string crowd =
      "compare lock --lwlock atomic,phase-fair --shared 99 --think 0 --hold 1us ";
  for (const auto& [label, where] :
       {std::pair("8 clients here", "--clients 8 --repeat 3"),
        {"predicted, 32 cores", "--clients 32 --machine xeon-2s64c --duration 20ms"}}) {
    const Json result = test::result_of(crowd + where);
    std::vector<double> waits;
    for (const Json& point : result.at("points")) {
      waits.push_back(point.at("metrics").at("writer_wait_ns_max").get<double>() / 1e6);
      show(fmt::format("{}: worst wait of a writer, {}", label,
                       point.at("settings").at("lwlock").get<std::string>()),
           waits.back(), "ms");
    }
    at_least(fmt::format("{}: atomic's over phase-fair's", label), waits.at(0) / waits.at(1), 10,
             "x");
  }
}

}  // namespace shmlab::bench
