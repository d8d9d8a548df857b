#include "client/native/launcher.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>

#include "client/native/host_files.hpp"
#include "client/native/pinning.hpp"
#include "client/native/shared_block.hpp"
#include "client/native/stalls.hpp"
#include "config/base/errors.hpp"

namespace shmlab {
namespace {

class NativeHost : public Host {
 public:
  NativeHost(std::optional<Stalls> stalls, uint64_t seed, pid_t supervisor)
      : stalls_(stalls), seed_(seed), supervisor_(supervisor) {}

  void wait_for_start(Client& client) override {
    while (client.phase().load() == Phase::starting) client.phase().wait(Phase::starting);
    if (stalls_) start_stalls(*stalls_, client.phase(), seed_ + client.number());
  }

  void window_opened() override { switches_at_opening_ = context_switches(); }

  // The supervisor looks at its runs whenever it gets this signal, as it does when a process exits.
  void wait_for_end(Client& client) override {
    end_work(client.stats());
    if (!client.running()) return;
    kill(supervisor_, SIGCHLD);
    client.sleep_until(cpu::forever);
  }

  void record_usage(ProcStats& stats) {
    end_work(stats);
    timespec used = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    stats.final_cpu_ns.set(used.tv_sec * second + used.tv_nsec);
  }

 private:
  void end_work(ProcStats& stats) {
    if (stalls_) stop_stalls();
    if (const auto before = std::exchange(switches_at_opening_, std::nullopt))
      stats.context_switches.set(context_switches() - *before);
  }

  static uint64_t context_switches() {
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
  }

  std::optional<Stalls> stalls_;
  uint64_t seed_;
  pid_t supervisor_;
  std::optional<uint64_t> switches_at_opening_;
};

// With a thousand runnable peers the daemon would get too little CPU to close the window on time.
// So a crowd lowers its priority, all alike, until it weighs as much as 16 processes for each CPU.
int niceness_for(size_t process_count) {
  constexpr double weight_step = 1.25;  // From one nice level to the next.
  const double crowding =
      static_cast<double>(process_count) / static_cast<double>(16 * allowed_cpus().size());
  return crowding > 2 ? static_cast<int>(std::log(crowding) / std::log(weight_step)) : 0;
}

// A child inherits its parent's event loop, whose handlers would act on the parent's behalf.
void leave_parent_behind(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);  // Ctrl-C is for the parent, which then ends the run in good order.
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE}) std::signal(number, SIG_DFL);
  close_range(STDERR_FILENO + 1, ~0U, 0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

}  // namespace

Launcher::Launcher(const Segment& segment, const Run& run, std::span<const std::byte> input,
                   uint32_t trial_number, pid_t supervisor)
    : segment_(segment),
      run_(run),
      input_(input),
      supervisor_(supervisor),
      seed_(Random(run.settings().point_seed(), trial_number).next()),
      niceness_(niceness_for(run.processes().size())) {
  const Pin pin = run.settings()[setting::pin];
  if (pin != Pin::none) cpus_ = pinning_order(allowed_cpu_places(), pin);
}

pid_t Launcher::launch(const Process& process) const {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid == 0) {
    leave_parent_behind(parent);
    _exit(run_program("shmlab " + process.name(), [&] { return live(process); }));
  }
  const int fork_errno = errno;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  if (pid > 0) return pid;
  throw RunError("cannot fork {} of {} processes: {}; see the limits on processes and memory",
                 process.name(), run_.processes().size(), std::strerror(fork_errno));
}

int Launcher::live(const Process& process) const {
  const bool in_background = process.role.kind == RoleKind::background;
  if (!cpus_.empty() && !in_background) {
    pin_to(cpus_[(process.number - segment_.procs().first_backend) % cpus_.size()]);
  }
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness_);
  prctl(PR_SET_TIMERSLACK, 1);  // By default every timed sleep would be 50 us too long.
  prefault(segment_.layout());
  prefault(run_.layout());
  prefault(run_.histograms(process).data(), run_.histograms(process).size_bytes());
  // In a crowd each client reads little of the trace, and mapping it all would dwarf the run.
  if (niceness_ == 0 && !in_background) prefault(input_.data(), input_.size());
  if (in_background) run_.stats(process).state.set(ProcState::ready);

  NativeHost host(run_.stalls_of(process), seed_, supervisor_);
  const bool clean = run_.execute(process, host, seed_);
  host.record_usage(run_.stats(process));
  return clean ? 0 : 1;
}

bool next_child_event(pid_t& pid, int& status) {
  pid = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED);
  return pid > 0;
}

void end_children(const std::vector<pid_t>& pids) {
  for (const pid_t pid : pids) kill(pid, SIGKILL);
  for (const pid_t pid : pids) {
    while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) continue;
  }
}

}  // namespace shmlab
