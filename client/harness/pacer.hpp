// The loop of a client: it starts the process, counts operations, thinks between them, keeps to
// `rate`, samples latency and says when to stop.
//
//   for (Pacer pacer(client, pace, process.index); pacer.next();) one_operation();
//
// An operation that the body abandons with `break` is not counted.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

struct Pace {
  uint64_t ops_limit;  // For each client; UINT64_MAX without one.
  Nanoseconds think;   // Between operations, and outside their latency.
  double gap_ns;       // Between the operations of all clients together; 0 when flat out.
  uint32_t client_count;
  HistogramId latency;
  bool times_every_operation;  // Where the clock costs nothing.
  const cpu::Observed<Nanoseconds>* started_at;
  const cpu::Observed<Nanoseconds>* stopped_at;

  // For a workload that spends `think` itself, inside its operations.
  Pace without_think() const {
    Pace pace = *this;
    pace.think = 0;
    return pace;
  }
};

class Pacer {
 public:
  Pacer(Client& client, const Pace& pace, uint32_t client_index)
      : Pacer(client, pace, client_index, client.stats().ops) {}
  // Counts in `ops` instead, for a client whose operations another process completes and reports.
  Pacer(Client& client, const Pace& pace, uint32_t client_index, cpu::Observed<uint64_t>& ops);

  [[gnu::always_inline]] bool next() {
    if (--countdown_ == 0 || phase_.peek() != phase_seen_) [[unlikely]] {
      return next_slowly();
    }
    ops_.add(1);
    cpu::compute(pace_.think);
    return true;
  }

  // The operation in hand has given up, so its time is no latency.
  void leave_untimed() { sample_counts_ = false; }

 private:
  bool next_slowly();
  void end_sample();
  bool wait_until_due();
  Nanoseconds due_at(uint64_t op) const;
  void record_backlog();
  uint64_t draw_sample_gap();

  static constexpr Nanoseconds not_sampling = -1;

  uint64_t countdown_ = 1;  // Calls until the next one that has more to do than count.
  const cpu::Atomic<Phase>& phase_;
  Phase phase_seen_ = Phase::starting;
  cpu::Observed<uint64_t>& ops_;
  Pace pace_;
  Client& client_;
  uint32_t client_index_;
  Random sample_random_;

  bool in_operation_ = false;
  uint64_t ops_end_ = UINT64_MAX;  // Known once the window opens.
  uint64_t next_sampled_op_ = 0;
  uint64_t sample_weight_ = 1;
  Nanoseconds sample_began_ = not_sampling;
  Phase sample_began_in_ = Phase::starting;
  bool sample_counts_ = true;
  Nanoseconds last_sample_ended_ = 0;
  double op_ns_typical_ = 0;
};

}  // namespace shmlab
