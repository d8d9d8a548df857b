// From the settings of one point to the checker's result.
#include <xxhash.h>

#include "config/settings/general.hpp"
#include "daemon/checker/proof.hpp"
#include "daemon/checker/team.hpp"
#include "daemon/checker/token.hpp"
#include "daemon/checker/workload_program.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::checker {
namespace {

using sim::OnProgress;

uint64_t proof_schedules_of(const Settings& settings) {
  return settings.value_or(setting::proof_schedules, 0);
}

// What is checked, without how. A token is good for any search of the same subject.
Settings subject_of(Settings settings) {
  for (const Setting* each : check_module.settings) settings.erase(*each);
  settings.erase(setting::seed);
  settings.erase(setting::postgres);
  return settings;
}

uint64_t digest_of(const Settings& subject) {
  const std::string text =
      subject.spelt([](const Setting& each) { return each.type != Type::file; });
  return XXH3_64bits(text.data(), text.size());
}

// Memory is put back before each schedule, so a large segment would leave no time for any search.
const Settings& small_enough(const Settings& subject, const PageInput& input) {
  constexpr size_t bytes_max = size_t{64} << 20;
  const Segment segment(subject, 0);
  const size_t bytes = segment.layout().bytes() + Run::bytes_needed(segment, subject, input);
  if (bytes > bytes_max) {
    throw UserError("the checker takes at most {}MB of shared memory, and these settings need {}MB",
                    bytes_max >> 20, (bytes >> 20) + 1);
  }
  return subject;
}

// Two processes of one operation each. The other settings stay.
Settings smallest_of(Settings subject) {
  if (subject.has(setting::ops)) subject.set(setting::ops, "1");
  if (subject[setting::clients] == 1) return subject;
  subject.set(setting::clients, "1");
  const auto is_partner = [](const Role& role) {
    return role.kind == RoleKind::helper && role.count > 0;
  };
  if (std::ranges::none_of(subject.roles(), is_partner)) subject.set(setting::clients, "2");
  return subject;
}

// The searches of one subject.
class Check {
 public:
  Check(const Settings& settings, Settings subject, const PageInput& input,
        const OnProgress& on_progress)
      : settings_(settings),
        subject_(std::move(subject)),
        model_(settings[setting::memory]),
        search_{.seed = settings[setting::seed],
                .schedules_max = settings[setting::schedules],
                .is_complete = settings[setting::search] == SearchKind::complete,
                .core_count = host_core_count(),
                .on_progress = on_progress},
        program_(small_enough(subject_, input), input),
        execution_(program_, model_) {
    if (settings.has(setting::preemptions)) {
      search_.preemptions_max = settings[setting::preemptions];
    }
    // A default check of very long operations tries fewer schedules, and so takes seconds.
    if (proof_schedules_of(settings) > 0) {
      search_.steps_max = std::max<uint64_t>(search_.schedules_max * 10'000, 300'000'000);
    }
  }

  Trial repeat() {
    const Schedule schedule = schedule_of(settings_[setting::replay],
                                          settings_.text(setting::memory), digest_of(subject_));
    return trial_of(replay(execution_, schedule), CheckReport::Search::replay);
  }

  Trial prove_briefly() {
    return trial_of(explore(execution_, brief_proof(search_, proof_schedules_of(settings_))),
                    CheckReport::Search::complete);
  }

  Trial search() {
    using Kind = CheckReport::Search;
    const Kind partial = search_.preemptions_max ? Kind::exhaustive : Kind::pct;
    Execution::Barriers barriers;
    Search search = search_;
    if (settings_[setting::weaken]) search.options.barriers = &barriers;
    const Findings findings = search.is_complete ? prove(search) : explore(execution_, search);
    Trial trial = trial_of(findings, search.is_complete ? Kind::complete : partial);
    if (settings_[setting::weaken] && !findings.failure) {
      trial.check->barriers = weaken(findings, barriers);
    }
    return trial;
  }

 private:
  Search sampling() const {
    Search search = search_;
    if (std::exchange(search.is_complete, false)) {
      search.schedules_max = std::min<uint64_t>(search.schedules_max, 10'000);
      search.steps_max = 20'000'000;
    }
    return search;
  }

  // Depth first is a slow way to find a bug, so a large case is sampled before it is walked.
  Findings prove(const Search& search) {
    constexpr uint64_t brief_schedules = 20'000;
    if (search.schedules_max <= brief_schedules) return explore(execution_, search);
    Findings findings = explore(execution_, brief_proof(search, brief_schedules));
    if (findings.is_proof() || findings.failure) return findings;
    Findings sampled = explore(execution_, sampling());
    if (!sampled.failure) return explore(execution_, search);
    sampled.schedules += findings.schedules;
    sampled.steps += findings.steps;
    sampled.proof = CheckReport::Proof::Outcome::failed;
    return sampled;
  }

  Trial trial_of(const Findings& findings, CheckReport::Search search) {
    Trial trial = program_.summarise();
    trial.warnings.clear();  // They are about measuring, and about one schedule of many.
    const Metric& schedules =
        trial.declared.emplace_back(Metric{.name = "schedules", .shows_progress = false});
    trial.metrics[schedules.name] = static_cast<double>(findings.schedules);
    if (findings.failure) trial.violations = {with_token(*findings.failure)};
    trial.check = {.search = search,
                   .schedules = findings.schedules,
                   .steps = findings.steps,
                   .complete = findings.complete,
                   .proved = findings.is_proof(),
                   .totals = program_.named_totals()};
    if (!findings.proof) return trial;
    CheckReport::Proof& proof =
        trial.check->proof.emplace(CheckReport::Proof{.outcome = *findings.proof,
                                                      .clients = subject_[setting::clients],
                                                      .schedules = findings.schedules,
                                                      .every_draw = !findings.drew_from_seed,
                                                      .omits = omissions_of_proof(model_)});
    if (subject_.has(setting::ops)) proof.ops = subject_[setting::ops];
    return trial;
  }

  std::vector<CheckReport::Barrier> weaken(const Findings& as_it_is,
                                           Execution::Barriers& barriers) {
    if (search_.is_complete) {
      // A search in other processes brings back no barriers, and an unfinished one only a few.
      Search collecting = sampling();
      collecting.explains = false;
      collecting.options.barriers = &barriers;
      explore(execution_, collecting);
    }
    std::vector<CheckReport::Barrier> entries;
    for (const BarrierVerdict& verdict :
         weaken_each(execution_, model_, as_it_is.is_proof() ? search_ : sampling(),
                     proof_schedules_of(settings_), barriers)) {
      entries.push_back(entry_for(verdict));
    }
    return entries;
  }

  Violation with_token(const Failure& failure) const {
    Violation violation = failure.violation;
    violation.replay =
        token_of(failure.schedule, settings_.text(setting::memory), digest_of(subject_));
    return violation;
  }

  CheckReport::Barrier entry_for(const BarrierVerdict& verdict) const {
    using Need = CheckReport::Barrier::Need;
    const std::optional<Failure>& failure = verdict.without.failure;
    const Need harmless = verdict.without.is_proof() ? Need::not_needed : Need::none_found;
    const Need unneeded = verdict.has_effect ? harmless : Need::no_effect;
    CheckReport::Barrier entry = {.source = source_line(verdict.barrier.site),
                                  .operation = std::string(name_of(verdict.barrier.operation)),
                                  .order = std::string(name_of(verdict.barrier.order)),
                                  .verdict = failure ? Need::needed : unneeded,
                                  .schedules = verdict.without.schedules};
    if (failure) entry.violation = with_token(*failure);
    if (verdict.enough) entry.enough = name_of(*verdict.enough);
    entry.enough_proved = verdict.enough_is_proved;
    return entry;
  }

  const Settings& settings_;
  Settings subject_;
  Model model_;
  Search search_;
  WorkloadProgram program_;
  Execution execution_;
};

// Says that a failure is not of the size that was asked for.
Trial as_smallest(Trial trial, const Settings& smallest) {
  const std::string ops = smallest.has(setting::ops) ? " --ops " + smallest.text(setting::ops) : "";
  for (Violation& violation : trial.violations) {
    violation.message += fmt::format(" (with --clients {}{})", smallest[setting::clients], ops);
  }
  return trial;
}

Trial check_point(const Settings& settings, const PageInput& input, const OnProgress& on_progress) {
  const Settings subject = subject_of(settings);
  const Settings smallest = smallest_of(subject);
  Check check(settings, subject, input, on_progress);
  const auto on_smallest = [&](Trial (Check::*action)()) {
    Check other(settings, smallest, input, on_progress);
    return smallest == subject ? (other.*action)() : as_smallest((other.*action)(), smallest);
  };
  if (settings.has(setting::replay)) {
    const std::string token = settings[setting::replay];
    return is_token_for(token, digest_of(smallest)) ? on_smallest(&Check::repeat) : check.repeat();
  }
  if (proof_schedules_of(settings) == 0) return check.search();
  Trial first = on_smallest(&Check::prove_briefly);
  if (!first.violations.empty()) return first;
  Trial trial = check.search();
  trial.check->proof = first.check->proof;
  trial.check->proved = first.check->proved && smallest == subject && trial.violations.empty();
  return trial;
}

}  // namespace
}  // namespace shmlab::checker

shmlab::Trial shmlab::sim::check(const Settings& settings, const PageInput& input,
                                 const OnProgress& on_progress) {
  return checker::check_point(settings, input, on_progress);
}
