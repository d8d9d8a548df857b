#include "client/workloads/common/test_lock_workload.hpp"
#include "shm/registry/spinlock.hpp"

namespace shmlab {
namespace {

class SpinWorkload : public TestLockWorkload<TestSpinLocks> {
 public:
  using TestLockWorkload::TestLockWorkload;

  void run(Client& client, const Process& process) const override {
    SpinlockRegistry::visit(client.spinlock_strategy, [&]<typename S>(std::type_identity<S>) {
      repeat(
          client, process.index,
          [&client, hold = hold(), conditional = conditional()](SpinLock lock, GuardedData data) {
            if (conditional.never() || !client.random.draw(conditional)) {
              lock.acquire_as<S>(client);
            } else if (!lock.try_acquire(client)) {
              return false;
            }
            data.use(true, hold);
            lock.release_as<S>(client);
            return true;
          });
    });
  }
};

}  // namespace

extern const WorkloadSpec spin_workload = {
    .name = "spin",
    .summary = "take a spinlock, hold it and release it",
    .operation = "acquisition",
    .module = {.title = locks_title,
               .uses = {&test_spinlocks_module},
               .settings = {&setting::conditional, &setting::hold},
               .defaults = test_lock_defaults},
    .make = make_workload<SpinWorkload>};

}  // namespace shmlab
