#include "tests/bench/pinned.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

#include "client/native/host_files.hpp"
#include "client/native/pinning.hpp"
#include "config/wire/protocol.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab::bench {
namespace {

struct Control {
  alignas(cpu::apart_bytes) std::atomic<bool> stop;
  alignas(cpu::apart_bytes) cpu::Atomic<uint32_t> go;
  std::atomic<uint32_t> ready;
  std::atomic<uint64_t> ops;
  std::atomic<Nanoseconds> last_end;
};

int live(Control& control, uint32_t index, int cpu_number, const Work& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  pin_to(cpu_number);
  ++control.ready;
  while (control.go.load() == 0) control.go.wait(0);
  control.ops += work(index, control.stop);
  control.last_end = cpu::now();
  return 0;
}

}  // namespace

Mapping shared_memory(size_t bytes) {
  return {bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_POPULATE, -1};
}

double pinned_rate(uint32_t process_count, Nanoseconds duration, const Work& work) {
  if (cpu::native::calibration.ns_per_tick == 0)
    cpu::native::calibration = cpu::native::calibrate();
  cpu::native::register_for_heavy_fences();
  const Mapping memory = shared_memory(sizeof(Control));
  auto& control = *reinterpret_cast<Control*>(memory.address());
  const std::vector<int> cpus = pinning_order(allowed_cpu_places(), Pin::scatter);
  std::vector<pid_t> pids;
  for (uint32_t index = 0; index < process_count; ++index) {
    pids.push_back(checked(fork(), "fork"));
    if (pids.back() != 0) continue;
    _exit(run_program("benchmark",
                      [&] { return live(control, index, cpus[index % cpus.size()], work); }));
  }
  for (int waited = 0; control.ready < process_count && waited < 100'000; ++waited) usleep(100);

  const Nanoseconds start = cpu::now();
  control.go.store(1);
  control.go.wake(cpu::everyone);
  cpu::sleep_for(duration);
  control.stop = true;
  bool clean = true;
  for (const pid_t pid : pids) {
    int status = 0;
    clean &= waitpid(pid, &status, 0) == pid && status == 0;
  }
  if (!clean) throw RunError("a benchmark process failed");
  return static_cast<double>(control.ops) * second / static_cast<double>(control.last_end - start);
}

}  // namespace shmlab::bench
