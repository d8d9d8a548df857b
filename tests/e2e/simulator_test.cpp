#include "tests/support/catch.hpp"
#include "tests/support/program.hpp"

namespace shmlab::test {

TEST_CASE("the simulator, started by hand, points to shmlab", "[sim]") {
  const Outcome outcome = shell("shmlab-sim");
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, Catch::Contains("shmlab --help"));
}

}  // namespace shmlab::test
