#include "client/workloads/test_lock_workload.hpp"
#include "shm/registry/lwlock.hpp"

namespace shmlab {
namespace {

class LockWorkload : public TestLockWorkload<TestLwLocks> {
 public:
  explicit LockWorkload(const RunContext& context)
      : TestLockWorkload(context), shared_(Chance::percent(context.settings.number("shared"))) {}

  void run(Client& client, const Process& process) const override {
    LwlockRegistry::visit(client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) {
      run_as<S>(client, process.index);
    });
  }

 private:
  template <typename Strategy>
  [[gnu::noinline]] void run_as(Client& client, uint32_t client_index) const {
    repeat(client, client_index,
           [&client, shared = shared_, hold = hold()](LwLock lock, GuardedData data) {
             const bool writing = !client.random.draw(shared);
             lock.acquire_as<Strategy>(client, writing ? Mode::exclusive : Mode::shared);
             data.use(writing, hold);
             lock.release_as<Strategy>(client);
             return writing;
           });
  }

  Chance shared_;
};

}  // namespace

std::unique_ptr<Workload> make_lock_workload(const RunContext& context) {
  return std::make_unique<LockWorkload>(context);
}

}  // namespace shmlab
