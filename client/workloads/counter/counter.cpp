#include "shm/registry/counter.hpp"

#include "client/harness/workload.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting counter({.name = "counter",
                                          .fallback = "add",
                                          .help = "how a shared counter is raised"});

}  // namespace setting

namespace {

class CounterWorkload : public Workload {
 public:
  explicit CounterWorkload(const RunContext& context)
      : counter_(context.layout, context.settings[setting::clients]),
        increments_(context.layout.one<cpu::Atomic<uint64_t>>("CounterIncrements")),
        pace_(context.pace),
        strategy_(context.settings[setting::counter]) {}

  void run(Client& client, const Process& process) const override {
    CounterRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
      for (Pacer pacer(client, pace_, process.index); pacer.next();) {
        S::raise(counter_, client, process.index);
      }
    });
    increments_->fetch_add(client.stats().ops.get());
  }

  void check_at_rest(Violations& violations) const override {
    if (counter_.total_at_rest() == increments_->peek()) return;
    violations.push_back(
        {"lost-update", fmt::format("the counter reads {} after {} increments",
                                    counter_.total_at_rest(), increments_->peek())});
  }

 private:
  SharedCounter counter_;
  cpu::Atomic<uint64_t>* increments_;
  Pace pace_;
  uint8_t strategy_;
};

}  // namespace

extern const WorkloadSpec counter_workload = {
    .name = "counter",
    .summary = "raise one shared counter",
    .operation = "increment",
    .evidence = Evidence::lock_benchmarks,
    .module = {.title = locks_title, .uses = {&spinlock_module}, .settings = {&setting::counter}},
    .make = make_workload<CounterWorkload>};

}  // namespace shmlab
