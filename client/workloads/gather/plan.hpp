// What the leader and the workers of a Gather have in common.
#pragma once

#include "client/harness/workload.hpp"
#include "client/workloads/gather/spec.hpp"
#include "client/workloads/gather/tuples.hpp"
#include "shm/queues/queues.hpp"

namespace shmlab {

struct GatherPlan {
  // These two are the harness's. Each has one writer, and lines of its own.
  struct alignas(cpu::apart_bytes) Sent {
    cpu::Observed<uint64_t> seed;
    cpu::Observed<uint64_t> attempts;  // The Pacer's count, unless that is the run's.
    cpu::Observed<uint64_t> tuples;    // Set as the worker ends.
  };
  struct Received {
    cpu::Observed<uint64_t> in_window;
    cpu::Observed<uint64_t> tuples;  // Set as the leader ends.
    cpu::Observed<bool> cut_short;
  };

  explicit GatherPlan(const RunContext& context);

  cpu::Observed<Nanoseconds>& sent_at(uint32_t worker, const Tuples& tuples) const {
    return stamps.get<cpu::Observed<Nanoseconds>>(
        worker, tuples.timed_count() % stamps_per_worker * sizeof(Nanoseconds));
  }
  Nanoseconds projection_time(size_t tuple_bytes) const;

  Pace pace;
  uint32_t worker_count;
  uint8_t reader;
  bool merge;
  bool project;
  bool leader_scans;
  Nanoseconds leader_think;
  uint64_t limit;  // UINT64_MAX without one.
  TuplePlan tuples;
  // Queues pass tuples on in bursts, so only the slower end moves steadily. Throughput is counted
  // there: at the workers if they are paced slower than the leader, and otherwise at the leader.
  bool counted_at_workers = false;

  Queues queues;
  Array<Sent> sent;
  Array<Received> received;
  size_t stamps_per_worker = 0;
  Records stamps;
  HistogramId delays;

  CounterId sent_count;
  CounterId message_count;
  CounterId byte_count;
  CounterId leader_tuple_count;
  EventId wait_for_tuples;
};

void run_gather_leader(const GatherPlan& plan, Client& client);

}  // namespace shmlab
