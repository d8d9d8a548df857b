#include "shm/locks/latch.hpp"

#include "shm/registry/latch.hpp"
#include "shm/stats/wait.hpp"

namespace shmlab {

static uint8_t strategy_of(const Client& client) {
  ensure(client.latch_strategy != LockStrategies::unlisted,
         "used a latch, but the workload does not list latch_module");
  return client.latch_strategy;
}

LatchSet set_latch(Client& client, ProcNumber owner) {
  ensure(owner != no_proc, "set the latch of no process");
  const LatchSet outcome = LatchRegistry::visit(
      strategy_of(client),
      [&]<typename L>(std::type_identity<L>) { return L::set(client.proc(owner).latch); });
  if (outcome >= LatchSet::signalled) client.log_wake(owner);
  return outcome;
}

void reset_latch(Client& client) {
  LatchRegistry::visit(strategy_of(client),
                       [&]<typename L>(std::type_identity<L>) { L::reset(client.self().latch); });
}

bool wait_latch(Client& client, EventId event, Nanoseconds timeout) {
  return wait_latch(client, LockId(event), timeout);
}

bool wait_latch(Client& client, LockId lock_in_mode, Nanoseconds timeout) {
  return LatchRegistry::visit(strategy_of(client), [&]<typename L>(std::type_identity<L>) {
    LatchState& latch = client.self().latch;
    if (L::is_set(latch)) return true;
    const Wait wait(client, lock_in_mode);
    const bool timed = timeout != cpu::forever;
    const Nanoseconds deadline = timed ? cpu::now() + timeout : cpu::forever;
    do {
      wait.count_sleep();
      const Nanoseconds left = timed ? deadline - cpu::now() : cpu::forever;
      if (L::sleep(latch, left) == cpu::WaitResult::timed_out) return false;
    } while (!L::is_set(latch));
    return true;
  });
}

}  // namespace shmlab
