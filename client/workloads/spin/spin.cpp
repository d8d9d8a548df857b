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

std::unique_ptr<Workload> make_spin_workload(const RunContext& context) {
  return std::make_unique<SpinWorkload>(context);
}

}  // namespace shmlab
