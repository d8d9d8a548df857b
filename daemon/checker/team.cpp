#include "daemon/checker/team.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <list>

#include "config/base/descriptor.hpp"

namespace shmlab::checker {
namespace {

class Member {
 public:
  explicit Member(const std::function<void()>& work) {
    std::array<int, 2> ends = {};
    checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
    lifeline_ = Descriptor(ends[0]);
    const Descriptor held_by_copy(ends[1]);
    const pid_t parent = getpid();
    pid_ = checked(fork(), "fork the checker");
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    try {
      if (getppid() == parent) work();
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    reap();
  }

  // Throws if it has ended badly.
  bool has_ended(int patience_ms) {
    pollfd closed = {.fd = lifeline_.get(), .events = 0};
    if (poll(&closed, 1, patience_ms) <= 0) {
      siginfo_t stop = {};
      waitid(P_PID, pid_, &stop, WSTOPPED | WNOHANG);
      if (stop.si_pid != 0) throw RunError("a process of the checker was stopped by a signal");
      return false;
    }
    if (reap() != 0) throw RunError("a process of the checker died");
    return true;
  }

 private:
  int reap() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return status;
  }

  Descriptor lifeline_;
  pid_t pid_ = 0;
};

}  // namespace

size_t host_core_count() {
  std::array<cpu_set_t, 16> allowed = {};
  checked(sched_getaffinity(0, sizeof(allowed), allowed.data()), "learn which CPUs are available");
  return CPU_COUNT_S(sizeof(allowed), allowed.data());
}

void run_team(size_t count, const std::function<void()>& work, const std::function<void()>& tick) {
  constexpr int tick_ms = 200;
  std::list<Member> members;
  while (members.size() < count) members.emplace_back(work);
  while (!members.empty()) {
    int patience_ms = tick_ms;
    for (auto member = members.begin(); member != members.end(); patience_ms = 0) {
      member = member->has_ended(patience_ms) ? members.erase(member) : std::next(member);
    }
    tick();
  }
}

}  // namespace shmlab::checker
