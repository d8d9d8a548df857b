// The page checksum beside its scalar build, and the scans of the 2024 thread.
#include <chrono>
#include <nlohmann/json.hpp>

#include "shm/hints/checksum.hpp"
#include "tests/bench/target.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::bench {
namespace {

// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): both are GCC's.
[[gnu::noipa, gnu::optimize("no-tree-vectorize")]] uint16_t scalar_checksum(const HeapPage& page,
                                                                            uint32_t block) {
  return compute_checksum(page, block);
}

double ns_per_page(const HeapPage& page, uint16_t (*checksum)(const HeapPage&, uint32_t)) {
  constexpr int count = 2000;
  const auto began = std::chrono::steady_clock::now();
  for (uint32_t block = 0; block < count; ++block) checksum(page, block);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began)
             .count() /
         count;
}

// CPU time, which other load on the machine changes less than it does the rate.
double ns_per_tuple(const std::string& settings) {
  const Json point = test::point_of(
      "run hints --clients 1 --flushers 0 --duration 40ms --warmup 10ms --repeat 1 " + settings);
  const Json& metrics = point.at("metrics");
  return 1e9 * metrics.at("cpu_seconds").get<double>() / metrics.at("ops").get<double>();
}

}  // namespace

TEST_CASE("the page checksum is vectorised", "[hints]") {
  HeapPage page;
  format_page(page, 0, HeapPage::rows_max);
  REQUIRE(scalar_checksum(page, 0) == page_checksum(page, 0));
  const auto vector = [&] { return ns_per_page(page, page_checksum); };
  const auto scalar = [&] { return ns_per_page(page, scalar_checksum); };
  show("page checksum", repeated(21, vector), "ns");
  at_least("page checksum, against its scalar build", ratio(21, scalar, vector), 3, "x");
}

TEST_CASE("sequential scans rank as in the thread, and cost what PostgreSQL's do", "[hints]") {
  const auto scan = [](const std::string& settings) {
    return [=] { return ns_per_tuple(settings); };
  };
  at_least("time a tuple, flag against header-lock",
           ratio(11, scan("--hints flag"), scan("--hints header-lock")), 1.05, "x");
  at_least("time a tuple, header-lock against flag-batch",
           ratio(11, scan("--hints header-lock"), scan("--hints flag-batch")), 1.02, "x");

  // PostgreSQL 18.6 on an unlogged table, on a 2-core AMD EPYC virtual machine.
  for (const auto& [unhinted, real_ns] : {std::pair{"100", 35.0}, {"0", 22.0}}) {
    const Figure ours = repeated(7, scan(std::string("--hints copy --unhinted ") + unhinted));
    const std::string what = fmt::format("time a tuple, {}% unhinted", unhinted);
    at_least(what, ours, real_ns / 2, "ns");
    at_most(what, ours, real_ns * 2, "ns");
  }
}

}  // namespace shmlab::bench
