// A progress bar on standard error, if that is a terminal.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace shmlab {

class Progress {
 public:
  // `budget_seconds` is what the trials may take at most, or 0 if that is not known.
  Progress(size_t total, double budget_seconds);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  // Wipes the bar.

  void advance(size_t trials = 1) { done_ += trials, advanced_at_ = Clock::now(); }
  void extend() { ++total_; }
  // At most five times a second. `schedules` are those of the long checks under way.
  void draw(uint64_t schedules = 0);

 private:
  using Clock = std::chrono::steady_clock;

  size_t total_;
  double budget_seconds_;
  size_t done_ = 0;
  bool enabled_;
  bool drawn_ = false;
  Clock::time_point started_at_ = Clock::now();
  Clock::time_point advanced_at_ = started_at_;
  Clock::time_point drawn_at_ = started_at_;
};

}  // namespace shmlab
