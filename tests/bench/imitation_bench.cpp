// `pgbench` against the real server that it imitates, both on one modelled machine. The first run
// builds two releases, for minutes.
#include <map>
#include <nlohmann/json.hpp>

#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/real_server.hpp"

namespace shmlab::bench {
namespace {

// A lock that both take less often than this, a transaction, is shown but not judged.
constexpr double acquires_each_min = 0.2;
// Of the clients' time. Below it, nobody would say that anything is waited for.
constexpr double wait_share_min = 0.005;

struct Test {
  std::string name;
  std::string real_flags;
  std::string own_flags;
};

std::map<std::string, double> acquires_each(const Json& point) {
  std::map<std::string, double> counts;
  for (const Json& use : point.at("locks")) {
    counts[use.at("name")] =
        use.at("acquires").get<double>() / point.at("metrics").at("ops").get<double>();
  }
  return counts;
}

std::string longest_wait(const Json& point) {
  const Json& lock = point.at("locks").at(0);
  double share = 0;
  for (const Json& wait : point.at("client_time")) {
    if (wait.at("name") == lock.at("name")) share += wait.at("share").get<double>();
  }
  return share < wait_share_min ? "none" : lock.at("name");
}

double percent_off(double own, double real) { return 100 * std::abs(own / real - 1); }

// The real server counts only its LWLocks, and lists the other locks with no acquisitions.
void compare_counts(const std::string& label, const Json& own, const Json& real) {
  std::map<std::string, double> own_counts = acquires_each(own);
  int judged = 0;
  for (const auto& [lock, real_count] : acquires_each(real)) {
    const double own_count = own_counts[lock];
    if (real_count == 0) continue;
    const std::string row =
        fmt::format("{}: {} {:.2f} / {:.2f}", label, lock, own_count, real_count);
    if (std::max(real_count, own_count) < acquires_each_min) {
      show(row, percent_off(own_count, real_count), "% off");
      continue;
    }
    at_most(row, percent_off(own_count, real_count), 10, "% off");
    ++judged;
  }
  CHECK(judged >= 4);  // Even select-only takes as many.
}

// Gives the error of the throughput.
double compare_points(const std::string& label, const Json& own, const Json& real) {
  compare_counts(label, own, real);
  const std::string own_wait = longest_wait(own);
  const std::string real_wait = longest_wait(real);
  at_least(fmt::format("{}: waits for {} / {}", label, own_wait, real_wait),
           own_wait == real_wait ? 1 : 0, 1, "agree");
  const double own_rate = own.at("throughput").at("median");
  const double real_rate = real.at("throughput").at("median");
  show(fmt::format("{}: {:.1f}k / {:.1f}k tps", label, own_rate / 1e3, real_rate / 1e3),
       own_rate / real_rate, "x");
  return percent_off(own_rate, real_rate);
}

}  // namespace

TEST_CASE("pgbench does as the real server does", "[server][imitation]") {
  const test::ServerLab lab;
  // The index test's table has the depth of scale 1, and nine lookups in ten find no row.
  const std::vector<Test> tests = {
      {"select-only", "", ""},
      {"tpcb-like", "--script tpcb-like", "--script tpcb-like"},
      {"100 indexes", lab.write_index_test(100), "--relations 102 --scale 1 --absent 90"}};
  std::vector<double> errors;
  for (const int release : {17, 18}) {
    for (const Test& each : tests) {
      for (const int clients : {8, 64, 192}) {
        const std::string both = fmt::format(" --clients {} --machine epyc-192cpu", clients);
        const Json real =
            lab.result_of(fmt::format("run server --repeat 3 --tree {} {}{}",
                                      test::postgres_tree(release), each.real_flags, both));
        const Json own = lab.result_of(
            fmt::format("run pgbench --postgres {} {}{}", release, each.own_flags, both));
        errors.push_back(compare_points(fmt::format("{} {} x{}", release, each.name, clients),
                                        own.at("points").at(0), real.at("points").at(0)));
      }
    }
  }
  at_most("predicted: pgbench's throughput against the server's", errors, 20, "% off");
}

}  // namespace shmlab::bench
