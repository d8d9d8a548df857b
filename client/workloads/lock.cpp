#include "client/workloads/test_lock_workload.hpp"
#include "shm/registry/lwlock.hpp"

namespace shmlab {
namespace {

class LockWorkload : public TestLockWorkload<TestLwLocks> {
 public:
  explicit LockWorkload(const RunContext& context)
      : TestLockWorkload(context),
        shared_(Chance::percent(context.settings.number("shared"))),
        worst_waits_(context.layout.array<WorstWait>("WriterWaits", context.slots.size())) {}

  void run(Client& client, const Process& process) const override {
    LwlockRegistry::visit(client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) {
      run_as<S>(client, process.index);
    });
  }

  // Read after the run, because a starved writer gets in only once the readers have stopped.
  void summarise(Trial& trial) const override {
    if (shared_.always()) return;
    double& worst = trial.metrics["writer_wait_ns_max"];
    for (const WorstWait& wait : worst_waits_) {
      worst = std::max(worst, static_cast<double>(wait.time.get()));
    }
  }

 private:
  struct alignas(cpu::apart_bytes) WorstWait {
    cpu::Observed<Nanoseconds> time;
  };

  template <typename Strategy>
  [[gnu::noinline]] void run_as(Client& client, uint32_t client_index) const {
    cpu::Observed<Nanoseconds>& worst = worst_waits_[client_index].time;
    repeat(client, client_index,
           [&, shared = shared_, hold = hold()](LwLock lock, GuardedData data) {
             if (client.random.draw(shared)) {
               lock.acquire_as<Strategy>(client, Mode::shared);
               data.use(false, hold);
               lock.release_as<Strategy>(client);
               return false;
             }
             const cpu::Observed<Nanoseconds>& waited = client.stats_of(lock.id).wait_ns;
             const Nanoseconds before = waited.get();
             lock.acquire_as<Strategy>(client, Mode::exclusive);
             const Nanoseconds wait = waited.get() - before;
             data.use(true, hold);
             lock.release_as<Strategy>(client);
             if (wait > worst.get() && client.phase().peek() >= Phase::measuring) worst.set(wait);
             return true;
           });
  }

  Chance shared_;
  Array<WorstWait> worst_waits_;
};

}  // namespace

std::unique_ptr<Workload> make_lock_workload(const RunContext& context) {
  return std::make_unique<LockWorkload>(context);
}

}  // namespace shmlab
