// Looks for a schedule that fails, and makes it as small as it can.
#pragma once

#include "daemon/checker/execution.hpp"

namespace shmlab::checker {

struct Search {
  uint64_t seed = 1;
  uint64_t schedules_max = 1;
  std::optional<uint32_t> preemptions_max = {};  // Exhaustive with a bound; PCT without.
  Execution::Options options = {};
  bool explains = true;  // Otherwise a failure may come without its schedule and story.
};

struct Failure {
  Schedule schedule;
  Violation violation;  // With its story.
};

struct Findings {
  uint64_t schedules = 0;  // Up to the first that failed.
  uint64_t steps = 0;
  bool complete = false;  // An exhaustive search has seen every schedule within its bound.
  std::optional<Failure> failure = {};
};

// After a failure, the program is left as that schedule left it.
Findings explore(Execution& execution, const Search& search);
Findings replay(Execution& execution, const Schedule& schedule);

struct BarrierVerdict {
  Barrier barrier;
  bool has_effect;                   // False if the model is the same without it.
  Findings without = {};             // With the fence removed, or the access relaxed.
  std::optional<Order> enough = {};  // If it is needed: a weaker order for which nothing failed.
};

// Searches once more for each barrier, weakened alone. The verdicts are in source order.
std::vector<BarrierVerdict> weaken_each(Execution& execution, Model model, Search search,
                                        const Execution::Barriers& barriers);

}  // namespace shmlab::checker
