// A private daemon or simulator, which dies with this process and never sees the terminal's Ctrl-C.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "client/server/prepare.hpp"
#include "config/wire/protocol.hpp"

namespace shmlab {

class Worker {
 public:
  explicit Worker(const Settings& point);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();  // Returns once the process has gone.

  int fd() const { return channel_.fd(); }

  void start(const Settings& point, uint32_t trial_number, int input_fd,
             const PreparedServer* server);
  // Call when fd() is readable. Throws if the request was refused or the process has died.
  std::optional<Trial> take_result();
  uint64_t schedules_run() const { return schedules_run_; }  // As a long check last reported.
  void signal(int number) const;                             // To its whole process group.
  void require_running() const;  // Throws RunError if someone has stopped it.

 private:
  Worker(bool is_daemon, std::pair<Descriptor, Descriptor> sockets);
  int reap();
  std::string name() const;

  bool is_daemon_;
  Channel channel_;
  pid_t pid_;
  uint64_t schedules_run_ = 0;
};

}  // namespace shmlab
