// The waits of the write path, and their cures. These figures are predictions.
#include <nlohmann/json.hpp>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

Json points_of(const std::string& arguments) {
  return test::result_of("compare " + arguments + " --repeat 1").at("points");
}

double gain(const Json& before, const Json& after) {
  return after.at("throughput").at("median").get<double>() /
         before.at("throughput").at("median").get<double>();
}

double percent_waiting(const Json& point, const std::string& lock) {
  double share = 0;
  for (const Json& wait : point.at("client_time")) {
    if (wait.at("name") == lock) share += wait.at("share").get<double>();
  }
  return 100 * share;
}

}  // namespace

TEST_CASE("more slots cure the lock manager's collapse", "[write-path]") {
  const std::string run =
      "pgbench --postgres 17 --clients 224 --machine epyc-192cpu --fast-path-slots 16,1024 "
      "--relations ";
  const Json many = points_of(run + "102");
  at_least("predicted: 102 relations, 17: time in LockManager",
           percent_waiting(many[0], "LockManager"), 80, "%");
  at_least("predicted: 102 relations, 1024 slots / 16", gain(many[0], many[1]), 10, "x");
  const Json few = points_of(run + "12");
  at_most("predicted: 12 relations, the faster / the slower",
          std::max(gain(few[0], few[1]), gain(few[1], few[0])), 1.3, "x");
}

TEST_CASE("banks and more buffers relieve SubtransSLRU", "[write-path]") {
  const std::string run =
      "pgbench --script tpcb-like --buffers 256MB --savepoints 70 --long-transaction on --clients "
      "64 --machine epyc-1s64c ";
  const Json before = points_of(run + "--postgres 16")[0];
  const Json after = points_of(run + "--postgres 17 --slru-buffers 1024")[0];
  at_least("predicted: 70 savepoints, 16: time in SubtransSLRU",
           percent_waiting(before, "SubtransSLRU"), 50, "%");
  at_least("predicted: 17 with 1024 buffers / 16", gain(before, after), 2, "x");
}

TEST_CASE("the profile 'best' on the write path", "[write-path]") {
  const Json points = points_of(
      "pgbench --script tpcb-like --scale 1000 --commit-time 0 --clients 192 --machine epyc-2s192c "
      "--postgres 18,best");
  at_least("predicted: best / 18, tpcb-like", gain(points[0], points[1]), 2, "x");
}

}  // namespace shmlab::bench
