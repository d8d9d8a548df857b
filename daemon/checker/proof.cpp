#include "daemon/checker/proof.hpp"

#include <atomic>

#include "daemon/checker/choosers.hpp"
#include "daemon/checker/reduction.hpp"
#include "daemon/checker/team.hpp"

namespace shmlab::checker {
namespace {

using Outcome = CheckReport::Proof::Outcome;

constexpr uint32_t part_count = 256;  // The same on any host, so that the result is too.

// One walk through the schedules, or through some parts of them. Unless it is `cautious`, it uses
// the loose model, which has far fewer.
class Walk {
 public:
  Walk(Execution& execution, const Search& search, const Reduction::Plan& plan)
      : execution_(execution),
        schedule_{short_seed(search.seed), {}, search.options.weakening, Stepping::stepwise},
        options_(search.options),
        reduction_(execution.stepper(), plan) {
    options_.stepping = plan.cautious ? Stepping::stepwise : Stepping::loose;
  }

  // Parts must be asked for in rising order. Gives false if there are not that many.
  bool skip_to(uint64_t part) {
    for (; part_ < part; ++part_) {
      if (!is_begun_) skim();
      is_begun_ = false;
      if (!reduction_.next_part()) return false;
    }
    return true;
  }

  // `may_go_on` is asked before each schedule.
  Findings walk_part(const std::function<bool(const Findings&)>& may_go_on) {
    Findings findings = {.proof = Outcome::out_of_budget};
    while (may_go_on(findings) && !needs_caution()) {
      const bool fails = run(false);
      ++findings.schedules;
      findings.steps += execution_.step_count();
      findings.drew_from_seed |= execution_.stepper().drew_from_seed();
      if (fails) {
        findings.failure = confirm_failure();
        if (findings.failure) findings.proof = Outcome::failed;
      } else if (execution_.stepper().is_too_long()) {
        findings.proof = Outcome::schedule_too_long;
      } else if (!reduction_.next_schedule_of_part() && !needs_caution()) {
        findings.proof = Outcome::proved;
      }
      if (findings.proof != Outcome::out_of_budget) break;
    }
    return findings;
  }

  bool needs_caution() const { return has_false_alarm_ || reduction_.needs_caution(); }

 private:
  // Gives whether the schedule fails.
  bool run(bool skims) {
    is_begun_ = true;
    reduction_.begin(skims);
    violation_ = execution_.run(schedule_.seed, reduction_, options_);
    reduction_.end();
    return violation_.has_value();
  }

  // What fails in the loose model counts only if it also fails in the real one.
  std::optional<Failure> confirm_failure() {
    if (options_.stepping == Stepping::loose) {
      ReplayChooser chooser(execution_.departures());
      violation_ =
          execution_.run(schedule_.seed, chooser,
                         {.weakening = schedule_.weakening, .stepping = schedule_.stepping});
    }
    has_false_alarm_ = !violation_;
    if (!violation_) return std::nullopt;
    schedule_.departures = execution_.departures();
    return Failure{schedule_, *violation_};
  }

  // Whatever it finds or counts is for the part's owner to report.
  void skim() {
    const std::span<uint64_t> totals = execution_.program().totals();
    const std::vector<uint64_t> before(totals.begin(), totals.end());
    run(true);
    std::ranges::copy(before, totals.begin());
  }

  Execution& execution_;
  Schedule schedule_;
  Execution::Options options_;
  Reduction reduction_;
  uint64_t part_ = 0;
  std::optional<Violation> violation_;
  bool is_begun_ = false;
  bool has_false_alarm_ = false;
};

// A walk in parts, which the members of a team claim in order. The first part that ends badly
// decides, as it would for one process. With finished states to share, each member's part is the
// whole walk in an order of its own.
class SplitWalk {
 public:
  SplitWalk(Execution& execution, const Search& search, const Reduction::Plan& plan)
      : execution_(execution), search_(search), plan_(plan) {}

  Findings run() {
    run_team(
        search_.core_count, [&] { work(); },
        [&] {
          if (search_.on_progress) search_.on_progress(board_.schedules);
        });
    const std::span<uint64_t> totals = execution_.program().totals();
    for (size_t index = 0; index < totals.size(); ++index) totals[index] += board_.totals.at(index);

    Findings findings = {.proof = Outcome::proved};
    if (needs_caution()) return findings;
    if (board_.first_bad_part != no_part) findings = walk_bad_part();
    const uint64_t end = is_joined() ? no_part : board_.first_bad_part.load();
    for (uint64_t part = 0; part < std::min<uint64_t>(end, board_.next_part); ++part) {
      const Part& done = board_.parts.at(part);
      findings.schedules += done.schedules;
      findings.steps += done.steps;
      findings.drew_from_seed |= done.drew_from_seed;
    }
    const bool is_over_budget = is_joined()
                                    ? !board_.is_done
                                    : board_.ran_out || findings.schedules > search_.schedules_max;
    if (findings.proof == Outcome::proved && is_over_budget) {
      findings.proof = Outcome::out_of_budget;
    }
    return findings;
  }

  bool needs_caution() const { return board_.needs_caution; }

 private:
  static constexpr uint64_t no_part = UINT64_MAX;

  struct Part {
    uint64_t schedules;
    uint64_t steps;
    bool drew_from_seed;
  };
  struct Board {
    std::atomic<uint64_t> next_part = 0;
    std::atomic<uint64_t> first_bad_part = no_part;
    std::atomic<uint64_t> schedules = 0;
    std::atomic<bool> ran_out = false;
    std::atomic<bool> is_done = false;  // Of a joined walk.
    std::atomic<bool> needs_caution = false;
    std::array<std::atomic<uint64_t>, 1024> totals;
    std::array<Part, size_t{1} << 16> parts;  // Far more than a walk makes.
  };

  bool is_joined() const { return plan_.finished != nullptr; }

  void work() {
    const std::span<uint64_t> totals = execution_.program().totals();
    std::ranges::fill(totals, 0);
    uint64_t part = board_.next_part++;
    plan_.shuffle = is_joined() ? part : 0;
    Walk walk(execution_, search_, plan_);
    if (is_joined()) walk_part(walk, part);
    for (; !is_joined() && is_wanted(part) && walk.skip_to(part); part = board_.next_part++) {
      walk_part(walk, part);
    }
    if (walk.needs_caution()) board_.needs_caution = true;
    for (size_t index = 0; index < totals.size(); ++index) board_.totals.at(index) += totals[index];
  }

  bool is_wanted(uint64_t part) const {
    if (is_joined() && (board_.is_done || board_.first_bad_part != no_part)) return false;
    return part < board_.first_bad_part && !board_.ran_out && !board_.needs_caution;
  }

  void walk_part(Walk& walk, uint64_t part) {
    constexpr uint64_t batch = 256;  // Keeps the members off each other's cache lines.
    const Findings findings = walk.walk_part([&](const Findings& so_far) {
      if (so_far.schedules % batch != batch - 1) return true;
      if ((board_.schedules += batch) > search_.schedules_max) board_.ran_out = true;
      return is_wanted(part);
    });
    board_.parts.at(part) = {findings.schedules, findings.steps, findings.drew_from_seed};
    if (walk.needs_caution()) board_.needs_caution = true;
    if (findings.proof == Outcome::proved && is_joined()) board_.is_done = true;
    if (findings.proof == Outcome::proved || findings.proof == Outcome::out_of_budget) return;
    uint64_t first = board_.first_bad_part;
    while (part < first && !board_.first_bad_part.compare_exchange_weak(first, part)) continue;
  }

  Findings walk_bad_part() {
    Walk walk(execution_, search_, plan_);
    if (!is_joined()) walk.skip_to(board_.first_bad_part);
    Findings findings = walk.walk_part(
        [&](const Findings& so_far) { return so_far.schedules <= search_.schedules_max; });
    if (findings.proof == Outcome::proved) throw RunError("the checker could not repeat a failure");
    return findings;
  }

  Execution& execution_;
  const Search& search_;
  Reduction::Plan plan_;
  Mapping memory_{sizeof(Board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1};
  Board& board_ = *new (memory_.bytes().data()) Board;
};

// Gives nothing if only a cautious search will do. A small search is not worth splitting.
std::optional<Findings> attempt(Execution& execution, const Search& search, bool cautious) {
  const std::span<uint64_t> totals = execution.program().totals();
  const uint64_t alone_max =
      search.core_count == 0 ? search.schedules_max
                             : std::min(search.schedules_max, search.schedules_before_splitting);
  std::ranges::fill(totals, 0);
  Walk walk(execution, search, {cautious});
  Findings findings = walk.walk_part([&](const Findings& so_far) {
    return so_far.schedules < alone_max && so_far.steps < search.steps_max;
  });
  if (walk.needs_caution() && !findings.failure) return std::nullopt;
  if (findings.proof != Outcome::out_of_budget || alone_max == search.schedules_max)
    return findings;

  const auto with_team = [&](const Reduction::Plan& plan) {
    std::ranges::fill(totals, 0);
    SplitWalk split(execution, search, plan);
    findings = split.run();
    return !split.needs_caution();
  };
  if (execution.stepper().can_join_schedules()) {
    FinishedStates finished;
    if (with_team({.cautious = true, .finished = &finished})) return findings;
  }
  return with_team({cautious, part_count}) ? std::optional(findings) : std::nullopt;
}

}  // namespace

Findings search_completely(Execution& execution, const Search& search) {
  std::optional<Findings> findings = attempt(execution, search, false);
  if (!findings) findings = attempt(execution, search, true);
  findings.value().complete = findings.value().proof == Outcome::proved;
  return findings.value();
}

std::vector<std::string> omissions_of_proof(Model model) {
  std::vector<std::string> omissions;
  if (model == Model::sc) omissions = {"all reordering"};
  if (model == Model::tso) omissions = {"the compiler's reordering"};
  if (model == Model::weak) {
    omissions = {"load buffering", "any but the last 8 stores to a word",
                 "a CAS that fails spuriously or on a stale value"};
  }
  omissions.insert(omissions.end(),
                   {"races that full fences alone order", "spin loops that count their rounds",
                    "futex waits that return for no reason, or time out twice",
                    "other readings of the clock, and moves between sockets",
                    "other orders of accesses that are outside the schedule", "starvation"});
  return omissions;
}

}  // namespace shmlab::checker
