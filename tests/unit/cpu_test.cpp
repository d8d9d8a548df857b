#include "shm/cpu/cpu.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "client/native/clock_trust.hpp"
#include "client/native/host_files.hpp"
#include "client/native/pinning.hpp"
#include "tests/support/catch.hpp"

namespace {
thread_local int* getcpu_calls = nullptr;
}

// Stands in for libc's. While it is counting, each CPU is a node of its own.
extern "C" int getcpu(unsigned* cpu, unsigned* node) noexcept {
  const auto result = static_cast<int>(syscall(SYS_getcpu, cpu, node, nullptr));
  if (getcpu_calls == nullptr) return result;
  ++*getcpu_calls;
  *node = static_cast<unsigned>(sched_getcpu());
  return result;
}

namespace shmlab {

TEST_CASE("the kernel is asked for the node only after a move", "[cpu]") {
  const std::vector<int> cpus = allowed_cpus();
  int calls = 0;
  int wrong_answers = 0;
  std::thread([&] {
    getcpu_calls = &calls;
    for (const int place : cpus) {
      pin_to(place);
      for (int i = 0; i < 100; ++i) wrong_answers += cpu::current_node() != uint32_t(place);
    }
  }).join();
  CHECK(wrong_answers == 0);
  CHECK(calls == std::ssize(cpus));
}

TEST_CASE("a clock that the kernel has dropped is warned of", "[cpu]") {
  const std::string ours = cpu::native::clock_source;
  CHECK_FALSE(clock_warning("kvm-clock " + ours + " hpet \n"));
  CHECK_FALSE(clock_warning(""));
  CHECK_THAT(clock_warning("hpet acpi_pm \n").value(), Catch::Contains(ours));
  CHECK(clock_warning(ours + "-early \n"));
}

}  // namespace shmlab
