// From the settings of one point to the checker's result.
#include <xxhash.h>

#include <nlohmann/json.hpp>

#include "config/areas/areas.hpp"
#include "config/wire/json.hpp"
#include "daemon/checker/search.hpp"
#include "daemon/checker/token.hpp"
#include "daemon/checker/workload_program.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::checker {
namespace {

// What is checked, without how. A token is good for any search of the same subject.
Settings subject_of(Settings settings) {
  for (const std::string_view name : check_settings + Names{"seed", "postgres"}) {
    settings.erase(name);
  }
  return settings;
}

uint64_t digest_of(const Settings& subject) {
  std::string text(subject.workload().name);
  for (const auto& [name, value] : subject.values()) {
    if (setting_named(name).type != Type::file) text += fmt::format(" {}={}", name, value.text);
  }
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
        model_(static_cast<Model>(settings.choice("memory"))),
        program_(small_enough(subject_, input), input),
        execution_(program_, model_) {}

  Trial run() {
    const bool replays = settings_.has("replay");
    Execution::Barriers barriers;
    Search search = {.seed = static_cast<uint64_t>(settings_.integer("seed")),
                     .schedules_max = static_cast<uint64_t>(settings_.integer("schedules"))};
    if (settings_.has("preemptions")) search.preemptions_max = settings_.count("preemptions");
    if (settings_.flag("weaken")) search.options.barriers = &barriers;
    const Findings findings =
        replays ? replay(execution_, schedule_of(settings_.text("replay"), settings_.text("memory"),
                                                 digest_of(subject_)))
                : explore(execution_, search);

    Trial trial = program_.summarise();
    trial.warnings.clear();  // They are about measuring, and about one schedule of many.
    trial.metrics["schedules"] = static_cast<double>(findings.schedules);
    if (findings.failure) trial.violations = {with_token(*findings.failure)};
    Json report = {{"search", replays ? "replay" : settings_.text("search")},
                   {"schedules", findings.schedules},
                   {"steps", findings.steps},
                   {"complete", findings.complete},
                   {"totals", program_.totals()}};
    if (settings_.flag("weaken") && !replays && !findings.failure) {
      report["barriers"] = Json::array();
      for (const BarrierVerdict& verdict : weaken_each(execution_, model_, search, barriers)) {
        report["barriers"].push_back(entry_for(verdict));
      }
    }
    trial.extra["check"] = report.dump();
    return trial;
  }

 private:
  Violation with_token(const Failure& failure) const {
    Violation violation = failure.violation;
    violation.replay = token_of(failure.schedule, settings_.text("memory"), digest_of(subject_));
    return violation;
  }

  Json entry_for(const BarrierVerdict& verdict) const {
    const std::optional<Failure>& failure = verdict.without.failure;
    const char* const unneeded = verdict.has_effect ? "none-found" : "no-effect";
    Json entry = {{"source", source_line(verdict.barrier.site)},
                  {"operation", name_of(verdict.barrier.operation)},
                  {"order", name_of(verdict.barrier.order)},
                  {"verdict", failure ? "needed" : unneeded},
                  {"schedules", verdict.without.schedules}};
    if (failure) entry["violation"] = with_token(*failure);
    if (verdict.enough) entry["enough"] = name_of(*verdict.enough);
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
