// Where a server and its tools run: on this host, or on the model.
#pragma once

#include <chrono>
#include <csignal>
#include <deque>

#include "client/server/kept.hpp"
#include "config/wire/findings.hpp"

namespace shmlab {

// The server or its pgbench went wrong. It fails the trial, in their own words.
struct ServerFailure : RunError {
  explicit ServerFailure(Violation found)
      : RunError("{}", found.message), violation(std::move(found)) {}

  Violation violation;
};

class Programs {
 public:
  using Id = size_t;
  enum class Kind : uint8_t { server, tool, driver, idler };

  virtual ~Programs() = default;

  virtual Id start(Invocation invocation, Kind kind) = 0;
  virtual std::optional<int> status(Id program) = 0;  // Once it has ended.
  virtual void signal(Id program, int number) = 0;
  virtual void pass_time() = 0;       // A moment, for whoever waits for something of them.
  virtual bool is_time_to_ask() = 0;  // The server, whether it is stuck.
};

class HostPrograms : public Programs {
 public:
  explicit HostPrograms(std::function<void()> tick = {}) : tick_(std::move(tick)) {}

  Id start(Invocation invocation, Kind /*kind*/) override {
    programs_.emplace_back(invocation);
    return programs_.size() - 1;
  }
  std::optional<int> status(Id program) override { return programs_[program].status(); }
  void signal(Id program, int number) override {
    if (!status(program)) kill(programs_[program].pid(), number);
  }
  void pass_time() override {
    constexpr int moment_us = 10'000;
    usleep(moment_us);
    if (tick_) tick_();
  }
  bool is_time_to_ask() override {
    constexpr std::chrono::seconds interval(5);
    if (Clock::now() - asked_at_ < interval) return false;
    asked_at_ = Clock::now();
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point asked_at_ = Clock::now();
  std::function<void()> tick_;
  std::deque<Kept> programs_;
};

}  // namespace shmlab
