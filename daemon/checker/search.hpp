// Looks for a schedule that fails, and makes it as small as it can.
#pragma once

#include <functional>

#include "daemon/checker/execution.hpp"

namespace shmlab::checker {

struct Search {
  uint64_t seed = 1;
  uint64_t schedules_max = 1;
  std::optional<uint32_t> preemptions_max = {};  // Exhaustive with a bound; PCT without.
  Execution::Options options = {};
  bool explains = true;  // Otherwise a failure may come without its schedule and story.
  uint64_t steps_max = UINT64_MAX;

  // The rest is for a complete search.
  bool is_complete = false;
  size_t core_count = 0;  // With none, it is never split and stays in this process.
  uint64_t schedules_before_splitting = 100'000;
  std::function<void(uint64_t schedules)> on_progress = {};
};

// Short, because it goes into the token.
uint64_t short_seed(uint64_t seed);
// A complete search that gives up soon, and at the same place on any host.
Search brief_proof(Search search, uint64_t schedules_max);

struct Failure {
  Schedule schedule;
  Violation violation;  // With its story.
};

struct Findings {
  uint64_t schedules = 0;  // Up to the first that failed.
  uint64_t steps = 0;
  bool complete = false;  // An exhaustive search has seen every schedule within its bound.
  std::optional<CheckReport::Proof::Outcome> proof = {};  // Of a complete search.
  bool drew_from_seed = false;                            // Although it was complete.
  std::optional<Failure> failure = {};

  bool is_proof() const { return proof == CheckReport::Proof::Outcome::proved; }
};

// After a failure, the program is left as that schedule left it.
Findings explore(Execution& execution, const Search& search);
Findings replay(Execution& execution, const Schedule& schedule);

struct BarrierVerdict {
  Barrier barrier;
  bool has_effect;                   // False if the model is the same without it.
  Findings without = {};             // With the fence removed, or the access relaxed.
  std::optional<Order> enough = {};  // If it is needed: a weaker order for which nothing failed.
  bool enough_is_proved = false;
};

// Searches once more for each barrier, weakened alone. The verdicts are in source order.
// Each search begins with a brief proof of up to `proof_schedules`, if there are any.
std::vector<BarrierVerdict> weaken_each(Execution& execution, Model model, Search search,
                                        uint64_t proof_schedules,
                                        const Execution::Barriers& barriers);

}  // namespace shmlab::checker
