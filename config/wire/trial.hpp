// What any engine returns for one trial of one point.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/wire/findings.hpp"

namespace shmlab {

// All locks of one name, over all processes, within the measured window.
struct LockUse {
  std::string name;
  double acquires = 0;
  double contended = 0;  // Acquisitions that had to spin or sleep.
  double spins = 0;
  double sleeps = 0;
  double wait_ns = 0;
  double spinlock_wait_ns = 0;  // The part of wait_ns spent on an LWLock's own inner spinlock.
};

// A figure that the samples cannot support is absent.
struct Percentiles {
  static constexpr double error = 0.008;  // Of a histogram's buckets.

  std::optional<double> p50;
  std::optional<double> p99;
  std::optional<double> p999;
  std::optional<double> max;
  std::optional<double> mean;
};

// One wait's share of the clients' time: the window's length, times their number.
struct TimeShare {
  enum class Kind : uint8_t { lock, inner_spinlock, event };

  std::string name;
  Kind kind = Kind::event;
  double share = 0;
};

// Where the segment's memory came to lie.
struct Placement {
  uint64_t bytes = 0;  // Those in use as the run began.
  uint64_t huge_page_bytes = 0;
  Figures bytes_by_node;
};

// Whether a window on the model has seen the steady state.
struct Settling {
  double drift = 0;               // The second half's rate less the first's, over their mean.
  double drift_error = 0;         // The part of that which noise would explain.
  double seconds_needed = 0;      // If the window is too short to tell; otherwise 0.
  std::string shortfall;          // What it then saw too little of.
  bool chose_its_length = false;  // The point has neither a duration nor an end of its own.
};

struct Trial {
  uint64_t ops = 0;
  double seconds = 0;  // 0 when the run failed before measuring began.
  std::vector<uint64_t> client_ops;
  Percentiles latency_ns;
  Figures metrics;
  std::vector<Metric> declared;  // Every metric that the point can have.
  std::vector<LockUse> locks;    // Used ones only, the longest waited first.
  Figures waits_ns;              // Time in waits that are not for a lock, by event.
  std::vector<TimeShare> client_time;
  Violations violations;  // Any one fails the run.
  std::vector<std::string> warnings;
  std::string disturbance;  // What else used the CPUs, if enough to matter.
  std::optional<Placement> placement;
  std::optional<Settling> settling;
  std::map<std::string, std::vector<double>> lists;  // These join the point under their keys.
  std::optional<Explanation> prediction;
  std::optional<CheckReport> check;
  std::string timeline;  // Chrome trace JSON, if asked for.
};

}  // namespace shmlab
