// A workload on its segment, as a program for the checker.
#pragma once

#include "client/harness/window.hpp"
#include "daemon/checker/program.hpp"
#include "daemon/sim/world.hpp"

namespace shmlab::checker {

class WorkloadProgram final : public Program, Host {
 public:
  WorkloadProgram(const Settings& settings, const PageInput& input);

  // The figures of the last schedule.
  Trial summarise();
  // The workload's counters, summed over all schedules that ran to their end.
  Figures named_totals() const;

  size_t thread_count() const override { return world_.processes().size(); }
  void reset(uint64_t seed) override;
  bool run(ThreadId thread) override;
  std::optional<Violation> violation() const override;
  std::optional<Violation> check_at_rest() override;
  uint64_t progress() const override;
  uint64_t operations_done(ThreadId thread) const override;
  std::span<uint64_t> totals() override { return counter_totals_; }
  bool describe(State& state) const override;
  bool is_timer(const void* word) const override;
  bool holds_a_lock(ThreadId thread) const override;
  std::string thread_name(ThreadId thread) const override;
  std::string name_of(const void* address) const override { return world_.name_of(address); }
  std::string decoded(const void* address, uint64_t value) const override;
  std::string legend() const override;
  std::string activity(ThreadId thread) const override;

 private:
  struct Saved {
    std::span<std::byte> memory;
    std::vector<std::byte> contents;
  };

  void wait_for_start(Client& client) override;

  sim::World world_;
  std::vector<Saved> saved_;
  std::optional<Window> window_;  // Of the schedule in hand.
  std::vector<uint64_t> counter_totals_;
  const void* background_phase_ = &world_.segment().background_phase();
  const void* run_phase_ = nullptr;
  uint64_t seed_ = 0;
  size_t at_gate_count_ = 0;
  size_t finished_count_ = 0;  // Of the run's own processes.
};

}  // namespace shmlab::checker
