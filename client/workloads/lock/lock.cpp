#include "client/workloads/common/stray_post.hpp"
#include "client/workloads/common/test_lock_workload.hpp"
#include "shm/locks/inlined_lwlock.hpp"

namespace shmlab {

namespace setting {

inline constexpr PercentSetting shared({.name = "shared",
                                        .fallback = "90",
                                        .help = "share of acquisitions in shared mode"});

}  // namespace setting

namespace {

class LockWorkload : public TestLockWorkload<TestLwLocks> {
 public:
  explicit LockWorkload(const RunContext& context)
      : TestLockWorkload(context),
        shared_(Chance::percent(context.settings[setting::shared])),
        writer_waits_(context.layout.catalog().histogram({"writer_wait_ns"}, {})),
        worst_writer_wait_(context.layout.catalog().derived(
            {"writer_wait_ns_max", Better::less, Unit::nanoseconds, "writer wait max"})) {}

  void run(Client& client, const Process& process) const override {
    with_stray_post(client, [&] {
      if (!conditional().never()) return run_with_conditionals(client, process.index);
      inlined::with_lwlock_strategy(
          client, [&]<typename S>(std::type_identity<S>) { run_as<S>(client, process.index); });
    });
  }

  // If no writer had to wait, that is 0.
  void summarise(const Summary& summary) const override {
    if (!shared_.always()) summary.set(worst_writer_wait_, summary[writer_waits_].max.value_or(0));
  }

 private:
  template <typename Strategy>
  [[gnu::noinline]] void run_as(Client& client, uint32_t client_index) const {
    repeat(client, client_index,
           [&, shared = shared_, hold = hold()](LwLock lock, GuardedData data) {
             if (client.random.draw(shared)) {
               inlined::acquire<Strategy>(lock, client, Mode::shared);
               data.use(false, hold);
               inlined::release<Strategy>(lock, client);
               return false;
             }
             const Nanoseconds waited_before = client.stats_of(lock.id).wait_ns.get();
             inlined::acquire<Strategy>(lock, client, Mode::exclusive);
             note_writer_wait(client, lock, waited_before);
             data.use(true, hold);
             inlined::release<Strategy>(lock, client);
             return true;
           });
  }

  void run_with_conditionals(Client& client, uint32_t client_index) const {
    repeat_attempts(client, client_index, [&](LwLock lock, GuardedData data) {
      const bool writing = !client.random.draw(shared_);
      const Mode mode = writing ? Mode::exclusive : Mode::shared;
      const bool may_give_up = client.random.draw(conditional());
      const bool waits_first = may_give_up && writing && client.random.below(2) == 0;
      const Nanoseconds waited_before = client.stats_of(lock.id).wait_ns.get();
      if (!may_give_up) {
        lock.acquire(client, mode);
      } else if (!(waits_first ? lock.acquire_or_wait(client) : lock.try_acquire(client, mode))) {
        return Outcome::gave_up;
      }
      if (writing) note_writer_wait(client, lock, waited_before);
      data.use(writing, hold());
      lock.release(client);
      return writing ? Outcome::wrote : Outcome::read;
    });
  }

  void note_writer_wait(const Client& client, LwLock lock, Nanoseconds waited_before) const {
    const Nanoseconds wait = client.stats_of(lock.id).wait_ns.get() - waited_before;
    if (wait != 0) client.record_wait(writer_waits_, wait);
  }

  Chance shared_;
  HistogramId writer_waits_;
  DerivedId worst_writer_wait_;
};

void lock_defaults(Draft& draft) {
  test_lock_defaults(draft);
  if (draft.checking()) draft.suggest(setting::shared, "50");
}

}  // namespace

extern const WorkloadSpec lock_workload = {
    .name = "lock",
    .summary = "take an LWLock, shared or exclusive, hold it and release it",
    .operation = "acquisition",
    .evidence = Evidence::lock_benchmarks,
    .module = {.title = locks_title,
               .uses = {&test_lwlocks_module},
               .settings = {&setting::shared, &setting::conditional, &setting::hold},
               .defaults = lock_defaults},
    .make = make_workload<LockWorkload>};

}  // namespace shmlab
