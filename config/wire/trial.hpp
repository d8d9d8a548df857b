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

struct Percentiles {
  uint64_t samples = 0;  // With none, the other fields mean nothing.
  double p50 = 0;
  double p99 = 0;
  double p999 = 0;
  double max = 0;
  double mean = 0;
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
  Violations violations;         // Any one fails the run.
  std::vector<std::string> warnings;
  std::string disturbance;          // What else used the CPUs, if enough to matter.
  std::vector<double> batch_rates;  // The model's operations a second in equal batches.
  std::map<std::string, std::vector<double>> lists;  // These join the point under their keys.
  std::optional<Explanation> prediction;
  std::optional<CheckReport> check;
  std::string timeline;  // Chrome trace JSON, if asked for.
};

}  // namespace shmlab
