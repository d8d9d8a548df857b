// The arithmetic behind results: histograms, open waits, disturbance, and the order of pinning.
#include <unistd.h>

#include "client/native/pinning.hpp"
#include "client/native/shared_block.hpp"
#include "daemon/service/host_load.hpp"
#include "shm/core/histogram.hpp"
#include "shm/core/random.hpp"
#include "shm/stats/activity.hpp"
#include "shm/stats/sample.hpp"
#include "tests/support/catch.hpp"

namespace shmlab {

TEST_CASE("percentiles are within 1% of the exact ones", "[measuring]") {
  Random random(GENERATE(1U, 2U, 3U));
  std::vector<int64_t> values(20'000);
  const auto halves = std::make_unique<std::array<Histogram, 2>>();
  for (int64_t& value : values) {
    value = random.below(int64_t{1} << random.below(40));
    halves->at(random.below(2U)).record(value);
  }
  halves->front().merge(halves->back());
  std::ranges::sort(values);
  const Percentiles found = halves->front().percentiles();
  CHECK(found.p50.value_or(0) == Approx(values[9'999]).epsilon(0.01));
  CHECK(found.p99.value_or(0) == Approx(values[19'799]).epsilon(0.01));
  CHECK(found.p999.value_or(0) == Approx(values[19'979]).epsilon(0.01));
  CHECK(found.max == values.back());
}

TEST_CASE("a sample counts for the operations that it stands for", "[measuring]") {
  const auto histogram = std::make_unique<Histogram>();
  for (int count = 0; count < 5000; ++count) histogram->record(10, 199);
  for (int count = 0; count < 5000; ++count) histogram->record(100);
  CHECK(histogram->percentiles().p99 == 10);
  CHECK(histogram->percentiles().p999 == 100);
}

TEST_CASE("a figure that the samples cannot support is withheld", "[measuring]") {
  const auto every_one = std::make_unique<Histogram>();
  const auto sampled = std::make_unique<Histogram>();
  for (int value = 0; value < 100; ++value) {
    every_one->record(value);
    sampled->record(value, 10);
  }
  CHECK(sampled->percentiles().p50 == 49);
  CHECK_FALSE(sampled->percentiles().p99);
  CHECK_FALSE(sampled->percentiles().max);
  CHECK_FALSE(every_one->percentiles().p99);
  CHECK(every_one->percentiles().max == 99);
}

TEST_CASE("interleaved huge pages go to the nodes in turn", "[measuring]") {
  const size_t nodes = GENERATE(1U, 2U, 3U, 4U, 8U);
  for (size_t huge_page = 0; huge_page < 16; ++huge_page) {
    CHECK((huge_page * 512 + page_to_touch(huge_page, nodes)) % nodes == huge_page % nodes);
  }
}

TEST_CASE("a segment's placement is read from its own mapping", "[measuring]") {
  const std::string maps =
      "7f00 default anon=9 N0=9\n"
      "7f0000 interleave:0-1 file=/memfd:x dirty=5 N0=2 N1=3 kernelpagesize_kB=4\n";
  const double page = getpagesize();
  CHECK(bytes_by_node(maps, 0x7f0000) == Figures{{"0", 2 * page}, {"1", 3 * page}});
}

TEST_CASE("a wait is charged only for its part inside the window", "[measuring]") {
  Catalog catalog;
  const EventId event = catalog.lock("test");
  const auto stats = std::make_unique<ProcStats>();
  stats->waiting_for.set(LockId(event, 0, Mode::inner_spin).bits());
  stats->waiting_since.set(100 + 1);
  Sample begin(catalog, 400);
  begin.add(*stats);
  Sample end(catalog, 1000);
  end.add(*stats);
  CHECK(end.events[0].since(begin.events[0], "").wait_ns == 600);
  CHECK(end.events[0].since(begin.events[0], "").spinlock_wait_ns == 600);
}

TEST_CASE("a trial is disturbed only if it lost CPU time", "[measuring]") {
  const HostLoad before = {.cpu_count = 2};
  const auto verdict = [&](HostLoad after, Nanoseconds own_cpu, int64_t processes) {
    after.time = second;
    after.cpu_count = 2;
    return describe_disturbance(before, after, own_cpu, processes);
  };
  CHECK(verdict({}, 2 * second, 2).empty());
  CHECK(verdict({}, second, 1).empty());  // The other program had the other CPU.
  CHECK(verdict({.idle = 1900 * millisecond}, 90 * millisecond, 8).empty());
  CHECK(verdict({}, 1500 * millisecond, 2) == "other programs used 24% of the CPU time");
  CHECK_THAT(verdict({.stolen = 400 * millisecond}, 1600 * millisecond, 2),
             Catch::Contains("hypervisor took 20%"));
  CHECK_THAT(verdict({.idle = second, .throttled = second}, second, 2), Catch::Contains("quota"));
}

TEST_CASE("compact fills cores and nodes in turn; scatter spreads over them", "[measuring]") {
  std::vector<CpuPlace> places;  // Two nodes of two cores, with siblings numbered 4 apart.
  for (int cpu = 0; cpu < 8; ++cpu) places.push_back({cpu, cpu % 4 / 2, cpu % 4});
  CHECK(pinning_order(places, Pin::compact) == std::vector{0, 4, 1, 5, 2, 6, 3, 7});
  CHECK(pinning_order(places, Pin::scatter) == std::vector{0, 2, 1, 3, 4, 6, 5, 7});
}

TEST_CASE("only a counter that is declared to show progress does", "[measuring]") {
  Catalog catalog;
  const CounterId attempts = catalog.counter({.name = "attempts", .shows_progress = false});
  const CounterId retries = catalog.counter({"useful_retries"});
  const auto stats = std::make_unique<ProcStats>();
  stats->counters[static_cast<size_t>(attempts)].add(5);
  CHECK(progress_of(*stats, catalog) == 0);
  stats->counters[static_cast<size_t>(retries)].add(2);
  CHECK(progress_of(*stats, catalog) == 2);
}

}  // namespace shmlab
