#include "client/workloads/common/stray_post.hpp"
#include "client/workloads/common/test_lock_workload.hpp"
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
    with_stray_post(client, [&] {
      if (!conditional().never()) return run_with_conditionals(client, process.index);
      LwlockRegistry::visit(client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) {
        run_as<S>(client, process.index);
      });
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
    repeat(client, client_index,
           [&, shared = shared_, hold = hold()](LwLock lock, GuardedData data) {
             if (client.random.draw(shared)) {
               lock.acquire_as<Strategy>(client, Mode::shared);
               data.use(false, hold);
               lock.release_as<Strategy>(client);
               return false;
             }
             const Nanoseconds waited_before = client.stats_of(lock.id).wait_ns.get();
             lock.acquire_as<Strategy>(client, Mode::exclusive);
             note_writer_wait(client, client_index, lock, waited_before);
             data.use(true, hold);
             lock.release_as<Strategy>(client);
             return true;
           });
  }

  void run_with_conditionals(Client& client, uint32_t client_index) const {
    repeat(client, client_index, [&](LwLock lock, GuardedData data) {
      const bool writing = !client.random.draw(shared_);
      const Mode mode = writing ? Mode::exclusive : Mode::shared;
      const bool may_give_up = client.random.draw(conditional());
      const bool waits_first = writing && client.random.below(2) == 0;
      const Nanoseconds waited_before = client.stats_of(lock.id).wait_ns.get();
      if (!may_give_up) {
        lock.acquire(client, mode);
      } else if (!(waits_first ? lock.acquire_or_wait(client) : lock.try_acquire(client, mode))) {
        return false;
      }
      if (writing) note_writer_wait(client, client_index, lock, waited_before);
      data.use(writing, hold());
      lock.release(client);
      return writing;
    });
  }

  void note_writer_wait(const Client& client, uint32_t client_index, LwLock lock,
                        Nanoseconds waited_before) const {
    const Nanoseconds wait = client.stats_of(lock.id).wait_ns.get() - waited_before;
    if (wait == 0 || client.phase().peek() < Phase::measuring) return;
    cpu::Observed<Nanoseconds>& worst = worst_waits_[client_index].time;
    worst.set(std::max(worst.get(), wait));
  }

  Chance shared_;
  Array<WorstWait> worst_waits_;
};

}  // namespace

std::unique_ptr<Workload> make_lock_workload(const RunContext& context) {
  return std::make_unique<LockWorkload>(context);
}

}  // namespace shmlab
