#include "daemon/checker/workload_program.hpp"

#include "config/base/text.hpp"
#include "daemon/checker/execution.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab::checker {

WorkloadProgram::WorkloadProgram(const Settings& settings, const PageInput& input)
    : world_(settings, input), counter_totals_(world_.run().catalog().counters().size()) {
  for (const std::span<std::byte> memory : {world_.segment_memory(), world_.run_memory()}) {
    saved_.push_back({memory, {memory.begin(), memory.end()}});
  }
}

void WorkloadProgram::reset(uint64_t seed) {
  for (const Saved& saved : saved_) {
    // Not ranges::copy, which GCC 12 turns into a loop over bytes.
    std::memcpy(saved.memory.data(), saved.contents.data(), saved.contents.size());
  }
  // Time means nothing here, so the window has no length.
  window_.emplace(world_.run(), [this](Window::Edge /*edge*/) { return world_.run().sample(0); });
  seed_ = seed;
  at_gate_count_ = 0;
  finished_count_ = 0;
}

bool WorkloadProgram::run(ThreadId thread) {
  const Process& process = world_.processes()[thread];
  if (!world_.run().execute(process, *this, seed_)) return false;
  if (process.role.kind == RoleKind::background) return true;
  const bool is_last = ++finished_count_ == world_.run().processes().size();
  if (world_.run().background().empty()) return true;
  Execution::note_hidden_change();
  if (is_last) world_.segment().stop_background();
  return true;
}

void WorkloadProgram::wait_for_start(Client& client) {
  if (client.number() < client.procs().first_backend) return;
  run_phase_ = &client.phase();
  const size_t count = world_.run().processes().size();
  if (++at_gate_count_ == count) {
    const sim::UsingCpu outside_the_schedule(sim::direct_cpu);
    window_->advance();
  }
  Execution::meet(count);
}

std::optional<Violation> WorkloadProgram::violation() const {
  for (const Process& process : world_.processes()) {
    if (!world_.run().stats(process).violated.get()) continue;
    std::optional<Violation> violation = recorded_violation(world_.run().stats(process));
    if (violation) violation->message = process.name() + ": " + violation->message;
    return violation;
  }
  return std::nullopt;
}

std::optional<Violation> WorkloadProgram::check_at_rest() {
  for (const Process& process : world_.processes()) {
    const ProcStats& stats = world_.run().stats(process);
    for (size_t id = 0; id < counter_totals_.size(); ++id) {
      counter_totals_[id] += stats.counters[id].get();
    }
  }
  Violations violations;
  world_.check_at_rest(violations);
  return violations.empty() ? std::nullopt : std::optional(violations.front());
}

uint64_t WorkloadProgram::progress() const {
  uint64_t done = finished_count_;
  for (const Process& process : world_.processes()) done += world_.run().stats(process).ops.get();
  return done;
}

uint64_t WorkloadProgram::operations_done(ThreadId thread) const {
  return world_.run().stats(world_.processes()[thread]).ops.get();
}

// The background reads the phase outside the schedule, so its own steps do not give its state.
bool WorkloadProgram::describe(State& state) const {
  const std::span<const std::byte> segment = world_.segment_memory();
  const Array<ProcStats>& stats = world_.segment().procs().stats;
  state.add_bytes({segment.data(), reinterpret_cast<const std::byte*>(stats.begin())});
  state.add_bytes(
      {reinterpret_cast<const std::byte*>(stats.end()), std::to_address(segment.end())});
  state.add_bytes(world_.run_memory());
  for (const Process& process : world_.processes()) {
    state.add({world_.run().stats(process).ops.get()});
  }
  return world_.run().background().empty();
}

// Client::sleep_until() waits on the phase.
bool WorkloadProgram::is_timer(const void* word) const {
  return word == run_phase_ || word == background_phase_;
}

bool WorkloadProgram::holds_a_lock(ThreadId thread) const {
  return world_.run().stats(world_.processes()[thread]).held_count.get() > 0;
}

std::string WorkloadProgram::thread_name(ThreadId thread) const {
  return world_.processes()[thread].name();
}

std::string WorkloadProgram::decoded(const void* address, uint64_t value) const {
  const std::optional<Place> place = world_.locate(address);
  if (!place || place->field == nullptr || place->field->bits.empty()) return {};
  return place->field->decoded(value);
}

std::string WorkloadProgram::legend() const {
  std::vector<std::string> owners;
  for (const Process& process : world_.processes())
    owners.push_back(fmt::format("Proc[{}] is {}", process.number, process.name()));
  return join(owners) + ".";
}

std::string WorkloadProgram::activity(ThreadId thread) const {
  return world_.run().activity(world_.processes()[thread]);
}

Trial WorkloadProgram::summarise() {
  window_->close();
  return window_->summarise({});
}

Figures WorkloadProgram::named_totals() const {
  Figures figures;
  for (size_t id = 0; id < counter_totals_.size(); ++id) {
    figures[world_.run().catalog().counters()[id].name] = static_cast<double>(counter_totals_[id]);
  }
  return figures;
}

}  // namespace shmlab::checker
