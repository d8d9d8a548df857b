// From the settings of one point to the checker's result.
#include <xxhash.h>

#include "config/settings/general.hpp"
#include "daemon/checker/search.hpp"
#include "daemon/checker/token.hpp"
#include "daemon/checker/workload_program.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::checker {
namespace {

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

class Check {
 public:
  Check(const Settings& settings, const PageInput& input)
      : settings_(settings),
        subject_(subject_of(settings)),
        model_(settings[setting::memory]),
        program_(small_enough(subject_, input), input),
        execution_(program_, model_) {}

  Trial run() {
    const bool replays = settings_.has(setting::replay);
    Execution::Barriers barriers;
    Search search = {.seed = settings_[setting::seed],
                     .schedules_max = settings_[setting::schedules]};
    if (settings_.has(setting::preemptions))
      search.preemptions_max = settings_[setting::preemptions];
    if (settings_[setting::weaken]) search.options.barriers = &barriers;
    const Findings findings =
        replays
            ? replay(execution_, schedule_of(settings_[setting::replay],
                                             settings_.text(setting::memory), digest_of(subject_)))
            : explore(execution_, search);

    Trial trial = program_.summarise();
    trial.warnings.clear();  // They are about measuring, and about one schedule of many.
    const Metric& schedules =
        trial.declared.emplace_back(Metric{.name = "schedules", .shows_progress = false});
    trial.metrics[schedules.name] = static_cast<double>(findings.schedules);
    if (findings.failure) trial.violations = {with_token(*findings.failure)};
    CheckReport& report = trial.check.emplace(CheckReport{
        .search = replays                                         ? CheckReport::Search::replay
                  : settings_[setting::search] == SearchKind::pct ? CheckReport::Search::pct
                                                                  : CheckReport::Search::exhaustive,
        .schedules = findings.schedules,
        .steps = findings.steps,
        .complete = findings.complete,
        .totals = program_.totals()});
    if (settings_[setting::weaken] && !replays && !findings.failure) {
      std::vector<CheckReport::Barrier>& entries = report.barriers.emplace();
      for (const BarrierVerdict& verdict : weaken_each(execution_, model_, search, barriers))
        entries.push_back(entry_for(verdict));
    }
    return trial;
  }

 private:
  Violation with_token(const Failure& failure) const {
    Violation violation = failure.violation;
    violation.replay =
        token_of(failure.schedule, settings_.text(setting::memory), digest_of(subject_));
    return violation;
  }

  CheckReport::Barrier entry_for(const BarrierVerdict& verdict) const {
    using Need = CheckReport::Barrier::Need;
    const std::optional<Failure>& failure = verdict.without.failure;
    const Need unneeded = verdict.has_effect ? Need::none_found : Need::no_effect;
    CheckReport::Barrier entry = {.source = source_line(verdict.barrier.site),
                                  .operation = std::string(name_of(verdict.barrier.operation)),
                                  .order = std::string(name_of(verdict.barrier.order)),
                                  .verdict = failure ? Need::needed : unneeded,
                                  .schedules = verdict.without.schedules};
    if (failure) entry.violation = with_token(*failure);
    if (verdict.enough) entry.enough = name_of(*verdict.enough);
    return entry;
  }

  const Settings& settings_;
  Settings subject_;
  Model model_;
  WorkloadProgram program_;
  Execution execution_;
};

}  // namespace
}  // namespace shmlab::checker

shmlab::Trial shmlab::sim::check(const Settings& settings, const PageInput& input) {
  return checker::Check(settings, input).run();
}
