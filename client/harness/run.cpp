#include "client/harness/run.hpp"

#include <algorithm>

#include "client/harness/general_metrics.hpp"
#include "client/harness/input_settings.hpp"
#include "config/base/errors.hpp"
#include "config/settings/command_settings.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {

ProcNumber RunContext::first_of(RoleKind kind) const {
  const auto found =
      std::ranges::find_if(slots, [&](const Process& slot) { return slot.role.kind == kind; });
  return found == slots.end() ? no_proc : found->number;
}

Run::Run(const Segment& segment, Settings settings, uintptr_t base, ProcNumber first_slot,
         const PageInput& input)
    : segment_(segment),
      settings_(std::move(settings)),
      input_(input),
      seed_(settings_.point_seed()),
      catalog_(segment.catalog()),
      layout_(base, segment.settings(), catalog_),
      phase_(layout_.one<cpu::Atomic<Phase>>("RunPhase")),
      moments_(layout_.one<Moments>("RunMoments")),
      pace_{.ops_limit = settings_.value_or(setting::ops, UINT64_MAX),
            .think = settings_.value_or(setting::think, 0),
            .gap_ns = settings_.has(setting::rate) ? second / settings_[setting::rate] : 0,
            .client_count = settings_[setting::clients],
            .latency = catalog_.histogram({"latency_ns"}, {}),
            .times_every_operation = settings_.engine() == Engine::model,
            .started_at = &moments_->started_at,
            .stopped_at = &moments_->stopped_at},
      ops_metric_(catalog_.derived(ops_metric)),
      cpu_metric_(catalog_.derived(cpu_metric)),
      switches_metric_(catalog_.derived(switches_metric)) {
  if (settings_.value_or(setting::stalls, 0) > 0) stall_count_ = catalog_.counter(stalls_metric);
  assign_slots(first_slot);
  workload_ = settings_.workload().make({settings_, segment_, layout_, input_, pace_, slots_});
  const size_t each = settings_.engine() == Engine::checker ? 0 : catalog_.histogram_count();
  histograms_ = layout_.array<Histogram>("Histograms", each * slots_.size(), Paging::sparse);
  if (!settings_.has(setting::timeline)) return;
  constexpr size_t events_in_all = 100'000;  // About 7 MB of JSON.
  constexpr size_t events_min = 200;
  const size_t events_each = std::max(events_in_all / processes_.size(), events_min);
  timelines_ = layout_.array<TimelineEvent>("Timelines", events_each * slots_.size());
}

size_t Run::bytes_needed(const Segment& segment, const Settings& settings, const PageInput& input) {
  return Run(segment, settings, 0, segment.procs().first_backend, input).layout().bytes();
}

std::vector<Metric> Run::metrics_of(Settings settings) {
  if (settings.workload().is_external()) return general_metrics();
  settings.erase(setting::trace);  // It has not been read.
  const Segment segment(settings, 0);
  return Run(segment, settings, 0, segment.procs().first_backend, {}).metrics();
}

// Runs on a standing daemon want different background processes, but must agree on their slots.
ProcNumber Run::first_background_slot(const Role& wanted) const {
  ProcNumber slot = 1;
  for (const Module* module : segment_.settings().modules()) {
    if (module->background == nullptr) continue;
    for (const Role& role : module->background(segment_.settings())) {
      if (role.name == wanted.name) return slot;
      slot += static_cast<ProcNumber>(role.count);
    }
  }
  throw RunError("the segment has no slot for a {}", wanted.name);
}

void Run::assign_slots(ProcNumber first_slot) {
  for (const Role& role : settings_.roles()) {
    for (uint32_t index = 0; index < role.count; ++index) {
      if (role.kind == RoleKind::background) {
        background_.push_back({role, index, first_background_slot(role) + index});
        continue;
      }
      slots_.push_back({role, index, static_cast<ProcNumber>(first_slot + slots_.size())});
      if (role.kind != RoleKind::idle) processes_.push_back(slots_.back());
    }
  }
}

template <typename T>
std::span<T> Run::share_of(const Array<T>& all, const Process& process) const {
  if (process.role.kind == RoleKind::background) return {};
  const size_t each = all.size() / slots_.size();
  return {all.begin() + (process.number - slots_.front().number) * each, each};
}

std::span<Histogram> Run::histograms(const Process& process) const {
  return share_of(histograms_, process);
}

std::span<TimelineEvent> Run::timeline(const Process& process) const {
  return share_of(timelines_, process);
}

void Run::initialise() const {
  layout_.initialise_locks();
  workload_->initialise();
}

void Run::clear_stats(const Process& process) const {
  stats(process) = {};
  stats(process).state.set(ProcState::starting);
}

bool Run::execute(const Process& process, Host& host, uint64_t seed) const {
  const bool in_background = process.role.kind == RoleKind::background;
  // Numbered within the run, so that the same work is drawn whichever slots the run was given.
  const ProcNumber stream =
      in_background ? ~process.number : process.number - slots_.front().number;
  const std::span<Histogram> own_histograms = histograms(process);
  Client client({.procs = segment_.procs(),
                 .number = process.number,
                 .settings = settings_,
                 .seed = Random(seed, stream).next(),
                 .phase = in_background ? segment_.background_phase() : *phase_,
                 .host = host,
                 .histograms = own_histograms.empty() ? nullptr : own_histograms.data(),
                 .timeline = timeline(process)});
  ProcState outcome = ProcState::finished;
  try {
    if (in_background) {
      process.role.main(segment_, client, process);
    } else {
      workload_->run(client, process);
    }
    ensure(client.stats().held_count.get() == 0, "finished with a lock held");
  } catch (const Broken& broken) {
    client.report_violation(broken.kind, broken.what());
    outcome = ProcState::failed;
  } catch (const RunError& error) {
    client.report_violation(Violation::could_not_run, error.what());
    outcome = ProcState::failed;
  }
  if (client.stats().state.get() != ProcState::done) client.stats().finished_at.set(cpu::now());
  client.stats().state.set(outcome);
  return outcome == ProcState::finished;
}

bool Run::stalls_fit() const {
  return static_cast<double>(settings_[setting::stall]) * settings_[setting::stalls] < second;
}

std::optional<Stalls> Run::stalls_of(const Process& process) const {
  if (!stall_count_ || process.role.kind != RoleKind::client) return {};
  const Nanoseconds length = settings_[setting::stall];
  const double period_ns = second / settings_[setting::stalls];
  return Stalls{length, period_ns - (stalls_fit() ? static_cast<double>(length) : 0),
                &stats(process).counters[static_cast<size_t>(*stall_count_)]};
}

void Run::set_phase(Phase phase) const {
  if (this->phase() == Phase::starting) moments_->started_at.set(cpu::now());
  if (phase == Phase::stopping) moments_->stopped_at.set(cpu::now());
  phase_->init(phase);
  phase_->wake(cpu::everyone);
}

Sample Run::sample(Nanoseconds time) const {
  Sample sample(catalog_, time);
  for (const Process& process : processes_)
    sample.add(stats(process), process.role.kind == RoleKind::client);
  for (const Process& process : background_) sample.add(stats(process));
  return sample;
}

std::optional<Nanoseconds> Run::finished_at() const {
  Nanoseconds last = 0;
  for (const Process& process : processes_) {
    if (process.role.outlasts_window) continue;
    const ProcState state = stats(process).state.get();
    if (state != ProcState::done && state != ProcState::finished) return {};
    last = std::max(last, stats(process).finished_at.get());
  }
  return last;
}

void Run::check_at_rest(Violations& violations) const {
  layout_.check_locks_at_rest(violations);
  workload_->check_at_rest(violations);
}

std::string Run::activity(const Process& process) const {
  return Activity::of(stats(process), catalog_).sentence();
}

}  // namespace shmlab
