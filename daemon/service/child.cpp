#include "daemon/service/child.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "client/native/host_files.hpp"
#include "client/native/launcher.hpp"

namespace shmlab {

Child::Child(const Process& process, const ProcStats& stats, pid_t pid, pid_t parent)
    : process_(process),
      stats_(&stats),
      pid_(pid),
      parent_(parent),
      has_cpu_clock_(clock_getcpuclockid(pid, &cpu_clock_) == 0) {}

std::string Child::name() const { return fmt::format("{} (pid {})", process_.name(), pid_); }

std::string Child::note_event(int wait_status) {
  if (WIFSTOPPED(wait_status) || WIFCONTINUED(wait_status)) return "was stopped by a signal";
  gone_ = true;
  if (WIFSIGNALED(wait_status)) {
    return fmt::format("died of signal {} ({})", WTERMSIG(wait_status),
                       strsignal(WTERMSIG(wait_status)));
  }
  const bool clean = WEXITSTATUS(wait_status) == 0 && stats_->state.get() == ProcState::finished;
  return clean ? "" : fmt::format("died with exit status {}", WEXITSTATUS(wait_status));
}

std::string Child::look_for_event() {
  if (gone_) return "";
  const ProcessStatus status = process_status(pid_);
  if (status.stopped()) return "was stopped";
  if (!status.dead() || is_ours()) return "";
  gone_ = true;
  return stats_->state.get() == ProcState::finished ? "" : "died";
}

Nanoseconds Child::cpu_time() const {
  timespec used = {};
  const Nanoseconds at_exit = stats_->final_cpu_ns.get();
  if (at_exit > 0 || gone_ || !has_cpu_clock_ || clock_gettime(cpu_clock_, &used) != 0) {
    return std::max<Nanoseconds>(at_exit, 0);
  }
  return used.tv_sec * second + used.tv_nsec;
}

bool Child::is_ours() const { return parent_ == getpid(); }

void Child::kill() const {
  if (!gone_ && (is_ours() || process_status(pid_).parent == parent_)) ::kill(pid_, SIGKILL);
}

void Child::await_death() {
  if (std::exchange(gone_, true)) return;
  if (is_ours()) return end_children({pid_});
  for (int waited_ms = 0; waited_ms < 1000; ++waited_ms) {
    const ProcessStatus status = process_status(pid_);
    if (status.dead() || status.parent != parent_) return;
    usleep(1000);
  }
}

}  // namespace shmlab
