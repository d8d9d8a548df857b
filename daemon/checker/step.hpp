// One step of a schedule, and the barriers that steps carry.
#pragma once

#include <string>
#include <string_view>

#include "config/settings/check_settings.hpp"
#include "daemon/checker/clock.hpp"
#include "shm/cpu/virtual_cpu.hpp"

namespace shmlab::checker {

using cpu::Order;
using sim::Site;
using sim::Word;

using Model = MemoryModel;

// How a schedule takes its turns.
enum class Stepping : uint8_t {
  free,      // A thread runs until it is preempted or must wait.
  stepwise,  // Through the Stepper, for a complete search.
  loose,     // Likewise, in a looser model in which full fences commute: see memory.hpp.
};

enum class Operation : uint8_t {
  load,
  store,
  exchange,  // These four are in the order of cpu::Update.
  add,
  bit_or,
  bit_and,
  cas,
  failed_cas,
  read,  // These three are in the order of cpu::Access.
  write,
  racy_read,
  fence,
  light_fence,
  heavy_fence,
  sleep_on,
  decline_sleep,
  return_early,
  wake,
  spin,
  nap,
};

constexpr Operation operation_of(cpu::Update kind) {
  return static_cast<Operation>(static_cast<int>(Operation::exchange) + static_cast<int>(kind));
}
constexpr Operation operation_of(cpu::Access kind) {
  return static_cast<Operation>(static_cast<int>(Operation::read) + static_cast<int>(kind));
}

std::string_view name_of(Operation operation);
std::string_view name_of(Order order);
std::string source_line(Site site);  // Such as "shm/locks/latch.cpp:12".

constexpr bool is_fence(Operation operation) {
  return operation >= Operation::fence && operation <= Operation::heavy_fence;
}

struct Step {
  Operation operation;
  Site site = {};
  const void* address = nullptr;
  size_t bytes = 0;
  uint64_t found = 0;
  uint64_t left = 0;
  // The number of a store that this load did not see, or that this store did not overwrite.
  uint32_t missed = 0;
  ThreadId thread = 0;
  uint32_t number = 0;     // From 1.
  bool preempted = false;  // The thread could have gone on, but another ran next.
  bool weakened = false;
};

// A fence, or an access that is not relaxed, at one place in the source.
struct Barrier {
  Site site;
  Operation operation;
  Order order;

  uint32_t id() const;  // The same in every build of one source.
};

// Makes one barrier weaker. A relaxed fence is no fence.
struct Weakening {
  uint32_t line = 0;  // 0 when nothing is weakened.
  uint32_t barrier_id = 0;
  Order order = cpu::relaxed;
};

}  // namespace shmlab::checker
