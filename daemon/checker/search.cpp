#include "daemon/checker/search.hpp"

#include "daemon/checker/choosers.hpp"
#include "daemon/checker/proof.hpp"

namespace shmlab::checker {
namespace {

// Effort is counted in steps, not time, so that the same command always tells the same story.
constexpr uint64_t shrinking_steps_max = 2'000'000;
constexpr uint64_t rival_steps_max = 1'000'000;
constexpr uint32_t rivals_max = 200;

Execution::Options options_for(const Schedule& schedule) {
  return {.weakening = schedule.weakening, .stepping = schedule.stepping};
}

// A failing schedule, from which departures are taken away for as long as it fails the same way.
class Shrinker {
 public:
  // The execution has just run that schedule.
  Shrinker(Execution& execution, Schedule schedule, std::string kind)
      : execution_(&execution),
        schedule_(std::move(schedule)),
        step_count_(execution.step_count()),
        kind_(std::move(kind)) {}

  void shrink(uint64_t& steps_left) {
    for (size_t before = SIZE_MAX; schedule_.departures.size() < before;) {
      before = schedule_.departures.size();
      for (size_t chunk = std::bit_floor(before); chunk > 0; chunk /= 2) {
        remove_chunks(chunk, steps_left);
      }
    }
  }

  const Schedule& schedule() const { return schedule_; }
  // A reader must think about each departure, and only skim the other steps.
  uint64_t length() const { return step_count_ + 20 * schedule_.departures.size(); }

 private:
  void remove_chunks(size_t chunk, uint64_t& steps_left) {
    const size_t stride = chunk <= 2 ? 1 : chunk;
    for (size_t start = 0; start + chunk <= schedule_.departures.size() && steps_left > 0;) {
      std::vector<Departure> fewer = schedule_.departures;
      const auto first = fewer.begin() + static_cast<ptrdiff_t>(start);
      fewer.erase(first, first + static_cast<ptrdiff_t>(chunk));
      ReplayChooser chooser(std::move(fewer));
      const std::optional<Violation> violation =
          execution_->run(schedule_.seed, chooser, options_for(schedule_));
      steps_left -= std::min<uint64_t>(steps_left, execution_->step_count() + 1);
      if (violation && violation->kind == kind_) {
        schedule_.departures = execution_->departures();
        step_count_ = execution_->step_count();
      } else {
        start += stride;
      }
    }
  }

  Execution* execution_;
  Schedule schedule_;
  uint32_t step_count_;
  std::string kind_;
};

class PctSearch {
 public:
  PctSearch(Execution& execution, const Search& search)
      : execution_(execution), search_(search), seeds_(search.seed) {}

  Findings run() {
    Findings findings;
    while (findings.schedules < search_.schedules_max && findings.steps < search_.steps_max) {
      const std::optional<Violation> violation = try_one();
      ++findings.schedules;
      findings.steps += execution_.step_count();
      if (!violation) continue;
      findings.failure = search_.explains
                             ? replay(execution_, shortest_like(violation->kind)).failure
                             : Failure{{}, *violation};
      break;
    }
    return findings;
  }

 private:
  std::optional<Violation> try_one() {
    seed_ = static_cast<uint32_t>(seeds_.next());  // Short, because it goes into the token.
    chooser_.begin(seed_, execution_.thread_count());
    return execution_.run(seed_, chooser_, search_.options);
  }

  // Shrinking cannot change the work that a seed draws, so more failures get their chance.
  Schedule shortest_like(const std::string& kind) {
    uint64_t shrinking_steps_left = shrinking_steps_max;
    const auto shrunk = [&] {
      Shrinker shrinker(execution_, {seed_, execution_.departures(), search_.options.weakening},
                        kind);
      shrinker.shrink(shrinking_steps_left);
      return shrinker;
    };
    Shrinker best = shrunk();
    uint32_t rivals = 0;
    for (uint64_t steps = 0; steps < rival_steps_max && rivals < rivals_max;) {
      const std::optional<Violation> violation = try_one();
      steps += execution_.step_count() + 10;
      if (!violation || violation->kind != kind) continue;
      ++rivals;
      if (Shrinker rival = shrunk(); rival.length() < best.length()) best = std::move(rival);
    }
    return best.schedule();
  }

  Execution& execution_;
  const Search& search_;
  Random seeds_;
  uint64_t seed_ = 0;
  PctChooser chooser_;
};

// The execution has just run the schedule that failed.
std::optional<Failure> explained(Execution& execution, const Failure& failure) {
  Shrinker shrinker(execution, failure.schedule, failure.violation.kind);
  uint64_t steps_left = shrinking_steps_max;
  shrinker.shrink(steps_left);
  std::optional<Failure> told = replay(execution, shrinker.schedule()).failure;
  return told ? told : failure;
}

Findings explore_exhaustively(Execution& execution, const Search& search) {
  const uint64_t seed = short_seed(search.seed);
  ExhaustiveChooser chooser(*search.preemptions_max);
  Findings findings;
  while (!findings.complete && findings.schedules < search.schedules_max) {
    const std::optional<Violation> violation = execution.run(seed, chooser, search.options);
    ++findings.schedules;
    findings.steps += execution.step_count();
    if (violation) {
      const Schedule schedule = {seed, execution.departures(), search.options.weakening};
      findings.failure = explained(execution, {schedule, *violation});
      break;
    }
    findings.complete = !chooser.advance();
  }
  return findings;
}

// Under tso, only what drains a store buffer can matter; and every read-modify-write does that.
bool has_effect(const Barrier& barrier, Model model) {
  if (model != Model::tso) return model == Model::weak;
  return barrier.order == cpu::seq_cst && barrier.operation != Operation::light_fence &&
         (is_fence(barrier.operation) || barrier.operation == Operation::store);
}

// Between relaxed and the barrier's own, weakest first.
std::vector<Order> orders_between(const Barrier& barrier) {
  const Operation operation = barrier.operation;
  if (barrier.order < cpu::acq_rel) return {};
  if (operation == Operation::light_fence || operation == Operation::heavy_fence) return {};
  if (operation == Operation::load) return {cpu::acquire};
  if (operation == Operation::store) return {cpu::release};
  if (barrier.order == cpu::acq_rel) return {cpu::acquire, cpu::release};
  return {cpu::acquire, cpu::release, cpu::acq_rel};
}

// A search of the kind asked for, unless a brief proof settles the matter first.
Findings prove_or_explore(Execution& execution, const Search& search, uint64_t proof_schedules) {
  if (proof_schedules > 0) {
    Findings findings = explore(execution, brief_proof(search, proof_schedules));
    if (findings.complete || findings.failure) return findings;
  }
  return explore(execution, search);
}

}  // namespace

uint64_t short_seed(uint64_t seed) { return static_cast<uint32_t>(Random(seed).next()); }

Search brief_proof(Search search, uint64_t schedules_max) {
  constexpr uint64_t steps_per_schedule = 100;  // Long schedules get fewer tries.
  search.is_complete = true;
  search.schedules_max = schedules_max;
  search.steps_max = schedules_max * steps_per_schedule;
  search.core_count = 0;
  return search;
}

Findings explore(Execution& execution, const Search& search) {
  if (search.is_complete) {
    Findings findings = search_completely(execution, search);
    if (findings.failure && search.explains) {
      findings.failure = explained(execution, *findings.failure);
    }
    return findings;
  }
  return search.preemptions_max ? explore_exhaustively(execution, search)
                                : PctSearch(execution, search).run();
}

Findings replay(Execution& execution, const Schedule& schedule) {
  ReplayChooser chooser(schedule.departures);
  Execution::Options options = options_for(schedule);
  options.tells_story = true;
  std::optional<Violation> violation = execution.run(schedule.seed, chooser, options);
  Findings findings = {.schedules = 1, .steps = execution.step_count()};
  if (violation) findings.failure = {schedule, std::move(*violation)};
  return findings;
}

std::vector<BarrierVerdict> weaken_each(Execution& execution, Model model, Search search,
                                        uint64_t proof_schedules,
                                        const Execution::Barriers& barriers) {
  std::vector<BarrierVerdict> verdicts;
  for (const auto& [id, barrier] : barriers) {
    BarrierVerdict& verdict = verdicts.emplace_back(barrier, has_effect(barrier, model));
    if (!verdict.has_effect) continue;
    search.options = {.weakening = {barrier.site.line(), id, cpu::relaxed}};
    search.explains = true;
    verdict.without = prove_or_explore(execution, search, proof_schedules);
    if (!verdict.without.failure || model != Model::weak) continue;
    search.explains = false;
    for (const Order order : orders_between(barrier)) {
      search.options.weakening.order = order;
      const Findings findings = prove_or_explore(execution, search, proof_schedules);
      if (findings.failure) continue;
      verdict.enough_is_proved = findings.is_proof();
      verdict.enough = order;
      break;
    }
  }
  std::ranges::stable_sort(verdicts, {}, [](const BarrierVerdict& verdict) {
    const Site site = verdict.barrier.site;
    return std::tuple(std::string_view(site.file_name()), site.line(), site.column());
  });
  return verdicts;
}

}  // namespace shmlab::checker
