#include "daemon/guest/turns.hpp"

#include <linux/futex.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <algorithm>
#include <atomic>

#include "client/native/host_files.hpp"
#include "config/base/text.hpp"

namespace shmlab::sim {
namespace {

constexpr timespec tick = {0, 20'000'000};
constexpr int asleep_ticks_max = 250;
constexpr int ticks_max = 6000;

void wake(GuestMailbox& box) {
  std::atomic_ref(box.has_turn).store(1);
  syscall(SYS_futex, &box.has_turn, FUTEX_WAKE, 1);
}

bool ends_within(pid_t pid, int milliseconds) {
  const Descriptor process(static_cast<int>(syscall(SYS_pidfd_open, pid, 0)));
  pollfd ended = {.fd = process.get(), .events = POLLIN};
  return process ? poll(&ended, 1, milliseconds) > 0 : errno == ESRCH;
}

// As the kernel has it, where it lets us see.
std::string blocked_call(pid_t thread) {
  const std::string call = read_kernel_file(fmt::format("/proc/{}/syscall", thread));
  const std::string place = read_kernel_file(fmt::format("/proc/{}/wchan", thread));
  return fmt::format("system call {}{}", call.empty() ? "unknown" : call.substr(0, call.find(' ')),
                     place.size() > 1 ? ", at " + place : "");
}

}  // namespace

bool give_turn(GuestWorld& world, GuestMailbox& box) {
  wake(box);
  for (int ticks = 0, asleep = 0; std::atomic_ref(world.turn_over).exchange(0) == 0;) {
    if (syscall(SYS_futex, &world.turn_over, FUTEX_WAIT, 0, &tick) == 0 || errno != ETIMEDOUT)
      continue;
    if (ends_within(box.host_pid, 0)) return false;
    asleep = process_status(box.host_thread).state == 'S' ? asleep + 1 : 0;
    if (asleep == asleep_ticks_max) {
      throw LostGuest("is blocked in a call that the model does not know: {}",
                      blocked_call(box.host_thread));
    }
    if (++ticks == ticks_max)
      throw LostGuest("has run for two minutes without an access to memory");
  }
  return true;
}

void let_go(GuestMailbox& box, bool is_process) {
  constexpr int patience_ms = 120'000;
  wake(box);
  if (is_process && !ends_within(box.host_pid, patience_ms))
    throw LostGuest("does not finish exiting");
}

// The claim is a socket's abstract name, which goes with its process.
CpuClaim::CpuClaim() : claim_(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)) {
  sched_getaffinity(0, sizeof allowed_, &allowed_);
  std::vector<int> cpus = allowed_cpus();
  cpus.insert(cpus.begin(), sched_getcpu());
  const auto is_claimed = [&](int cpu) {
    sockaddr_un name = {.sun_family = AF_UNIX};
    fmt::format_to(name.sun_path + 1, "shmlab-cpu-{}", cpu);
    return bind(claim_.get(), reinterpret_cast<sockaddr*>(&name), sizeof name) == 0;
  };
  const auto claimed = std::ranges::find_if(cpus, is_claimed);
  cpu_set_t one = {};
  CPU_SET(claimed != cpus.end() ? *claimed : cpus.front(), &one);
  sched_setaffinity(0, sizeof one, &one);
}

}  // namespace shmlab::sim
