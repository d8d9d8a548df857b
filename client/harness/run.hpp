// One workload on one segment: its processes, its own memory, and its result. Every engine drives
// a run through this class, so a result means the same wherever it comes from.
//
// The supervisor's steps: initialise; start each process in execute(); let a Window take the run
// through its phases to a result; the checks at rest.
#pragma once

#include "client/harness/workload.hpp"
#include "shm/core/histogram.hpp"
#include "shm/stats/sample.hpp"

namespace shmlab {

// What only the engine can measure, within the window.
struct Usage {
  std::optional<Nanoseconds> cpu_time = {};
  std::optional<uint64_t> context_switches = {};
};

// The pauses of one client: `stall` and `stalls`.
struct Stalls {
  Nanoseconds length;
  double mean_gap_ns;  // From the end of one to the start of the next.
  cpu::Observed<uint64_t>* count;
};

class Run {
 public:
  // The run takes Settings::backend_count() process slots from `first_slot` on.
  Run(const Segment& segment, Settings settings, uintptr_t base, ProcNumber first_slot,
      const PageInput& input);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  static size_t bytes_needed(const Segment& segment, const Settings& settings,
                             const PageInput& input);

  // The metrics that a point can have, without running it.
  static std::vector<Metric> metrics_of(Settings settings);

  const Settings& settings() const { return settings_; }
  const Layout& layout() const { return layout_; }
  const Catalog& catalog() const { return catalog_; }
  const Workload& workload() const { return *workload_; }
  // The run's own processes, and the segment's background processes that it needs.
  const std::vector<Process>& processes() const { return processes_; }
  const std::vector<Process>& background() const { return background_; }
  ProcStats& stats(const Process& process) const { return segment_.procs().stats[process.number]; }
  std::span<Histogram> histograms(const Process& process) const;

  // The run's memory must be zeroed.
  void initialise() const;
  void clear_stats(const Process& process) const;

  // The whole life of a process, background or not. A broken invariant or a RunError is recorded
  // in its statistics and gives false. Other exceptions pass through.
  bool execute(const Process& process, Host& host) const { return execute(process, host, seed_); }
  bool execute(const Process& process, Host& host, uint64_t seed) const;

  std::optional<Stalls> stalls_of(const Process& process) const;

  Phase phase() const { return phase_->peek(); }
  // Also wakes those who sleep until the phase changes.
  void set_phase(Phase phase) const;

  // The statistics of its processes and of the background, with open waits counted up to `time`.
  Sample sample(Nanoseconds time) const;
  // When the last of its processes finished its work, if all have.
  std::optional<Nanoseconds> finished_at() const;

  // The violations are those that processes recorded.
  Trial summarise(const Sample& begin, const Sample& end, const Usage& usage) const;
  // The run's own invariants. The segment's are checked when the last run has left.
  void check_at_rest(Violations& violations) const;

  // Such as "waits for ProcArray (exclusive) and holds XidGen (exclusive)".
  std::string activity(const Process& process) const;

 private:
  struct Moments {
    cpu::Observed<Nanoseconds> started_at;
    cpu::Observed<Nanoseconds> stopped_at;
  };

  ProcNumber first_background_slot(const Role& wanted) const;
  void assign_slots(ProcNumber first_slot);
  template <typename T>
  std::span<T> share_of(const Array<T>& all, const Process& process) const;
  std::span<TimelineEvent> timeline(const Process& process) const;
  std::vector<Metric> metrics() const;
  bool reports(const Catalog::Entry& entry) const;
  void add_statistics(Trial& trial, const Sample& begin, const Sample& end) const;
  std::vector<Percentiles> merged_histograms() const;
  void add_client_time(Trial& trial, const Sample& begin, const Sample& end) const;
  Nanoseconds longest_client_wait(Nanoseconds closed_at) const;
  void add_warnings(Trial& trial) const;
  bool stalls_fit() const;

  const Segment& segment_;
  Settings settings_;
  PageInput input_;
  uint64_t seed_;
  Catalog catalog_;
  Layout layout_;
  cpu::Atomic<Phase>* phase_;
  Moments* moments_;
  Pace pace_;
  DerivedId ops_metric_;
  DerivedId cpu_metric_;
  DerivedId switches_metric_;
  std::optional<CounterId> stall_count_;
  std::vector<Process> slots_;
  std::vector<Process> processes_;
  std::vector<Process> background_;
  std::unique_ptr<Workload> workload_;
  Array<Histogram> histograms_;
  Array<TimelineEvent> timelines_;
};

}  // namespace shmlab
