#include "client/workloads/common/test_lock_workload.hpp"
#include "shm/registry/spinlock.hpp"

namespace shmlab {
namespace {

class SpinWorkload : public TestLockWorkload<TestSpinLocks> {
 public:
  using TestLockWorkload::TestLockWorkload;

  void run(Client& client, const Process& process) const override {
    if (!conditional().never()) return run_with_conditionals(client, process.index);
    SpinlockRegistry::visit(client.spinlock_strategy, [&]<typename S>(std::type_identity<S>) {
      repeat(client, process.index, [&client, hold = hold()](SpinLock lock, GuardedData data) {
        lock.acquire_as<S>(client);
        data.use(true, hold);
        lock.release_as<S>(client);
        return true;
      });
    });
  }

 private:
  void run_with_conditionals(Client& client, uint32_t client_index) const {
    repeat_attempts(client, client_index, [&](SpinLock lock, GuardedData data) {
      if (!client.random.draw(conditional())) {
        lock.acquire(client);
      } else if (!lock.try_acquire(client)) {
        return Outcome::gave_up;
      }
      data.use(true, hold());
      lock.release(client);
      return Outcome::wrote;
    });
  }
};

}  // namespace

extern const WorkloadSpec spin_workload = {
    .name = "spin",
    .summary = "take a spinlock, hold it and release it",
    .operation = "acquisition",
    .evidence = Evidence::lock_benchmarks,
    .module = {.title = locks_title,
               .uses = {&test_spinlocks_module},
               .settings = {&setting::conditional, &setting::hold},
               .defaults = test_lock_defaults},
    .make = make_workload<SpinWorkload>};

}  // namespace shmlab
