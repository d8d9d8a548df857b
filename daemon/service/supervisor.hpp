// Owns the segment, its background processes and the runs on it. It never takes a lock in the
// segment. When a process dies or a run stalls, whatever it held can never be released; so, as
// PostgreSQL's postmaster does, the supervisor ends every process and starts the segment afresh.
#pragma once

#include <list>

#include "config/wire/status.hpp"
#include "daemon/service/supervised_run.hpp"

namespace shmlab {

class Supervisor {
 public:
  using RunId = uint64_t;
  using Deliver = std::function<void(RunId, const Trial&)>;

  // `input` fills the segment's parts, and may be empty.
  Supervisor(Settings settings, int input_fd, Deliver deliver);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  const Settings& settings() const { return settings_; }
  int segment_fd() const { return memory_->fd(); }

  // False for the moment between the last run's end and the checks at rest.
  bool admits_runs() const { return !leaving_; }
  // If the daemon is the request's parent, this also forks the processes.
  RunId start(RunRequest request);
  SupervisedRun* find(RunId id);

  // A status from waitpid, for any process of any run.
  void note_child_event(pid_t pid, int wait_status);
  // Ends every process. Each run gets its result so far, with this violation.
  void abort(const Violation& cause);

  // Does what is due. Returns when it next has something to do.
  Nanoseconds advance();

  DaemonStatus status() const;

 private:
  struct Leaving {
    RunId id;
    Trial trial;
    Nanoseconds since;
  };

  void map_segment();
  ProcNumber free_slots(int64_t count) const;
  void start_background(const SupervisedRun& run);
  void examine(Nanoseconds now);
  void fail_on(const Child& child, const std::string& what_happened);
  Violation stall_report(const std::string& summary) const;
  void retire(RunId id);
  void finish_leaving();
  void end_all_processes();
  void end_all_runs(const std::function<void(Trial&)>& note_cause);

  Settings settings_;
  Mapping input_;
  Deliver deliver_;
  std::optional<SharedBlock> memory_;
  std::optional<Segment> segment_;
  Placement placement_;
  std::vector<Child> background_;
  std::map<RunId, SupervisedRun> runs_;
  std::optional<Leaving> leaving_;  // The last run, waiting for the background to end.
  bool needs_reset_ = false;

  RunId last_id_ = 0;
  uint64_t reset_count_ = 0;
  Nanoseconds next_examination_ = 0;
};

}  // namespace shmlab
