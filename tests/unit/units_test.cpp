#include "config/base/units.hpp"

#include "config/base/errors.hpp"
#include "shm/core/random.hpp"
#include "tests/support/catch.hpp"

namespace shmlab {

TEST_CASE("times and sizes are read with their units", "[config]") {
  CHECK(parse_time("1.5s") == 1'500'000'000);
  CHECK(parse_time(" 200 NS ") == 200);
  CHECK(parse_time("1min") == 60 * second);
  CHECK(parse_time("0") == 0);
  CHECK(parse_size("128MB") == 134'217'728);
  CHECK(parse_size("64") == 64);
  CHECK(parse_pages("128MB") == 16384);
  CHECK(parse_pages("128") == 128);
  CHECK(parse_count("1e6") == 1'000'000);
}

TEST_CASE("a malformed number is refused", "[config]") {
  CHECK_THROWS_WITH(parse_time("200"), Catch::Contains("needs one of the units"));
  CHECK_THROWS_WITH(parse_time("0.1ns"), Catch::Contains("less than 1ns"));
  CHECK_THROWS_WITH(parse_count("-1"), Catch::Contains("negative"));
  CHECK_THROWS_WITH(parse_count("1.5"), Catch::Contains("whole"));
  CHECK_THROWS_WITH(parse_size("99999999999TB"), Catch::Contains("too large"));
  CHECK_THROWS_AS(parse_number("nan"), UserError);
}

TEST_CASE("a spelt value reads back as itself", "[config]") {
  Random random(1);
  for (int round = 0; round < 1000; ++round) {
    const int64_t value = random.below<int64_t>(5000) << random.below(40);
    REQUIRE(parse_size(spell_size(value)) == value);
    REQUIRE(parse_time(spell_time(value)) == value);
  }
}

}  // namespace shmlab
