#include <cmath>
#include <set>

#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/pgbench/table.hpp"
#include "client/workloads/pool/pacing.hpp"
#include "tests/support/catch.hpp"

namespace shmlab {

TEST_CASE("the zipf pattern follows Zipf's law", "[buffers]") {
  const double skew = GENERATE(0.0, 0.5, 0.999999, 1.0, 1.3, 10.0);
  constexpr int page_count = 50;
  constexpr int draws = 200'000;
  Settings settings;
  settings.set(setting::pattern, "zipf");
  settings.set(setting::skew, std::to_string(skew));
  PagePattern pattern(settings, page_count);
  Random random(1);
  std::vector<int> seen(page_count);
  for (int draw = 0; draw < draws; ++draw) ++seen.at(pattern.next(random));

  double total = 0;
  for (int rank = 1; rank <= page_count; ++rank) total += std::pow(rank, -skew);
  for (int page = 0; page < page_count; ++page) {
    const double expected = draws * std::pow(page + 1, -skew) / total;
    CAPTURE(skew, page);
    CHECK(seen[page] == Approx(expected).margin(1 + 4.5 * std::sqrt(expected)));
  }
}

TEST_CASE("pgbench's tables have the sizes of the real ones", "[buffers]") {
  const auto accounts = [](uint64_t scale) {
    return PgbenchTable(Relation::accounts, Relation::accounts_index, 100'000 * scale, 61);
  };
  CHECK(accounts(1).depth() == 2);
  CHECK(accounts(100).depth() == 3);
  CHECK(accounts(5000).depth() == 4);
  CHECK(accounts(10).page_count() == 16394 + 2744);  // pg_class.relpages, less the metapage.

  const PgbenchTable table = accounts(10);
  std::set<PageTag> reached;
  for (uint64_t row = 0; row < table.row_count(); row += 61) {
    reached.insert(table.heap_page(row));
    for (uint32_t level = 0; level < table.depth(); ++level) {
      reached.insert(table.index_page(level, row));
    }
  }
  CHECK(reached.size() == table.page_count());
  table.for_each_page([&](PageTag tag) { reached.erase(tag); });
  CHECK(reached.empty());
}

TEST_CASE("the bgwriter's target follows demand up at once and down slowly", "[buffers]") {
  BgwriterPacing pacing(6000, 200 * millisecond);
  const BgwriterPacing::Plan idle = pacing.plan(0, 0);
  CHECK(idle.to_lap == 6000);
  CHECK(idle.target == 10);  // The whole pool in two minutes.
  CHECK(pacing.plan(1600, 160).target == 320);
  CHECK(pacing.plan(1600, 0).target == 300);

  for (uint32_t step = 0; step < 1000; ++step) REQUIRE(pacing.advance() == 1600 + step);
  const BgwriterPacing::Plan ahead = pacing.plan(1600, 0);
  CHECK(ahead.to_lap == 5000);
  CHECK(ahead.reusable == 100);

  CHECK(pacing.plan(6005, 0).to_lap == 6000);  // The hand has overtaken the cursor.
  CHECK(pacing.advance() == 5);
}

}  // namespace shmlab
