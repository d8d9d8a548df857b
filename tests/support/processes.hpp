// Finding the processes that a command has started, and a standing daemon for a test.
#pragma once

#include "tests/support/program.hpp"

namespace shmlab::test {

// A command whose descendants can be found by a mark in their environment, even once orphaned.
class Marked {
 public:
  explicit Marked(const std::string& command);

  Started& started() { return started_; }
  pid_t pid() const { return started_.pid(); }
  std::vector<pid_t> living() const;  // The command's own process included.
  std::vector<pid_t> children_of(pid_t parent) const;
  bool leaves_nothing() const;

 private:
  std::string mark_;
  Started started_;
};

class StandingDaemon {
 public:
  // Returns once it serves. By default the socket is in a folder of its own.
  explicit StandingDaemon(const std::string& settings = "", const std::string& socket = "",
                          const std::string& shell_prefix = "");

  const std::string& socket() const { return socket_; }
  std::string flag() const { return " --socket " + socket_; }
  Marked& process() { return process_; }
  Json status() const;
  // Waits until this many runs are measuring, and gives the status.
  Json await_runs(size_t count) const;

 private:
  TempFolder folder_;
  std::string socket_;
  Marked process_;
};

// All but those that need a user's own programs.
std::vector<std::string> own_workloads();

// Arguments for a small, busy run of each workload. A new workload needs no entry here.
std::vector<std::string> busy_workloads();

// Starts a run of `workload` that would last a minute, sends one of its processes a kill or a stop
// at a random moment, and says what was wrong with the outcome: nothing, if all is well.
std::string fault_after_random_signal(const std::string& workload, uint64_t seed);

}  // namespace shmlab::test
