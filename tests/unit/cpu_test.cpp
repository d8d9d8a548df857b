#include "shm/cpu/cpu.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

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

}  // namespace shmlab
