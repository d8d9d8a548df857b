// Counts transactions from the lines of pgbench's log.
#pragma once

#include <memory>
#include <string_view>

#include "shm/core/histogram.hpp"

namespace shmlab::sim {

struct LoggedTransaction {
  uint32_t client;
  std::optional<Nanoseconds> latency;  // Absent if it failed. The log has whole microseconds.
  Nanoseconds ended_at;                // Since 1970.

  static std::optional<LoggedTransaction> parse(std::string_view line);
};

class Tally {
 public:
  explicit Tally(uint32_t clients) : client_ops_(clients) {}

  uint64_t ops() const { return ops_; }
  void add(uint32_t client, std::optional<Nanoseconds> latency);
  Trial trial(Nanoseconds window) const;

 private:
  std::vector<uint64_t> client_ops_;
  uint64_t ops_ = 0;
  uint64_t failures_ = 0;
  std::unique_ptr<Histogram> latencies_ = std::make_unique<Histogram>();
};

}  // namespace shmlab::sim
