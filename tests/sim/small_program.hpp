// A few threads written out by hand, for the checker to run without any segment.
#pragma once

#include <functional>

#include "daemon/checker/search.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab::checker {

struct Shared {
  cpu::Atomic<uint32_t> x;
  cpu::Atomic<uint32_t> y;
  cpu::Atomic<uint32_t> z;
  cpu::Plain<uint32_t> data;
  std::array<uint32_t, 8> r;  // Registers, each of which one thread writes.
};

class SmallProgram : public Program {
 public:
  using Threads = std::vector<std::function<void(Shared&)>>;
  using Condition = std::function<bool(const Shared&)>;

  // A schedule fails if it ends in a state that is `sought`.
  explicit SmallProgram(Threads threads, Condition sought = {})
      : threads_(std::move(threads)), sought_(std::move(sought)) {}

  Findings sample(Model model, uint64_t schedules = 2000) {
    Execution execution(*this, model);
    return explore(execution, {.schedules_max = schedules});
  }
  Findings exhaust(Model model, uint32_t preemptions = 100) {
    Execution execution(*this, model);
    return explore(execution, {.schedules_max = UINT64_MAX, .preemptions_max = preemptions});
  }
  Findings prove(Model model, uint64_t schedules = UINT64_MAX) {
    Execution execution(*this, model);
    return explore(execution, {.schedules_max = schedules, .is_complete = true});
  }

  size_t thread_count() const override { return threads_.size(); }
  void reset(uint64_t /*seed*/) override { shared_ = {}; }
  bool run(ThreadId thread) override {
    threads_[thread](shared_);
    return true;
  }
  std::optional<Violation> check_at_rest() override {
    if (!sought_ || !sought_(shared_)) return std::nullopt;
    return Violation{"sought", "the outcome was seen"};
  }
  std::string name_of(const void* address) const override {
    if (address == &shared_.data) return "data";
    return address == &shared_.x ? "x" : address == &shared_.y ? "y" : "z";
  }

 private:
  Threads threads_;
  Condition sought_;
  Shared shared_ = {};
};

}  // namespace shmlab::checker
