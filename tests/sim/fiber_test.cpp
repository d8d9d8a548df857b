#include "daemon/sim/fiber.hpp"

#include "tests/support/catch.hpp"

namespace shmlab::sim {

TEST_CASE("fibers hand over to each other, and can be used again", "[sim]") {
  Context main;
  Context first(default_stack_bytes);
  Context other(default_stack_bytes);
  std::string order;
  for (int round = 0; round < 2; ++round) {
    first.reset([&]() -> Context& {
      order += 'a';
      first.switch_to(other);
      order += 'c';
      return main;
    });
    other.reset([&]() -> Context& {
      order += 'b';
      return first;
    });
    main.switch_to(first);
  }
  CHECK(order == "abcabc");
}

}  // namespace shmlab::sim
