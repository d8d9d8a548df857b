// Runs a point once on fibers, under a seeded random schedule and sequential consistency.
#include <deque>

#include "daemon/sim/engines.hpp"
#include "daemon/sim/fiber.hpp"
#include "daemon/sim/world.hpp"

namespace shmlab::sim {
namespace {

class RandomSchedule : public VirtualCpu, public Host {
 public:
  RandomSchedule(World& world, uint64_t seed) : world_(world), random_(seed) {}

  // Returns false if processes were left asleep or one failed.
  bool run() {
    const UsingCpu using_this(*this);
    foreground_left_ = world_.run().processes().size();
    for (const Process& process : world_.processes()) {
      fibers_.emplace_back(process).context.reset([this, &process]() -> Context& {
        failed_ |= !world_.run().execute(process, *this);
        const bool foreground = process.role.kind != RoleKind::background;
        if (foreground && --foreground_left_ == 0) world_.segment().stop_background();
        current_->state = State::finished;
        return scheduler_;
      });
    }
    while (!failed_ && (current_ = pick()) != nullptr) scheduler_.switch_to(current_->context);
    return !failed_ && count(State::finished) == fibers_.size();
  }

  uint64_t load(Word word, Order order, Site site) override {
    step();
    return VirtualCpu::load(word, order, site);
  }
  void store(Word word, uint64_t value, Order order, Site site) override {
    step();
    VirtualCpu::store(word, value, order, site);
  }
  uint64_t update(Word word, cpu::Update kind, uint64_t operand, Order order, Site site) override {
    step();
    return VirtualCpu::update(word, kind, operand, order, site);
  }
  uint64_t compare_exchange(Word word, uint64_t expected, uint64_t desired, Order order,
                            Site site) override {
    step();
    return VirtualCpu::compare_exchange(word, expected, desired, order, site);
  }
  void touch(const void* /*shared*/, size_t /*bytes*/, cpu::Access /*access*/,
             Site /*site*/) override {
    step();
  }
  void sleep_for(Nanoseconds time, Site /*site*/) override {
    time_ += time;
    step();
  }
  Nanoseconds now() override { return time_; }

  cpu::WaitResult wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) override {
    step();
    if (word.read() != expected) return cpu::WaitResult::woken;
    if (timeout != cpu::forever) {
      sleep_for(timeout, site);
      return cpu::WaitResult::timed_out;
    }
    current_->state = State::asleep;
    current_->sleeps_on = word.address;
    step();
    return cpu::WaitResult::woken;
  }

  uint32_t wake(Word word, uint32_t count, Site /*site*/) override {
    uint32_t woken = 0;
    for (Fiber& fiber : fibers_) {
      if (woken == count || fiber.state != State::asleep || fiber.sleeps_on != word.address)
        continue;
      fiber.state = State::runnable;
      ++woken;
    }
    return woken;
  }

  void wait_for_start(Client& client) override {
    if (client.number() < client.procs().first_backend) return;
    if (++at_gate_ == world_.run().processes().size()) world_.run().set_phase(Phase::measuring);
    while (client.phase().peek() == Phase::starting) client.phase().wait(Phase::starting);
  }

 private:
  enum class State : uint8_t { runnable, asleep, finished };
  struct Fiber {
    explicit Fiber(const Process& /*process*/) {}
    Context context{default_stack_bytes};
    State state = State::runnable;
    const void* sleeps_on = nullptr;
  };

  void step() {
    ++time_;
    current_->context.switch_to(scheduler_);
  }

  size_t count(State state) const {
    return static_cast<size_t>(std::ranges::count(fibers_, state, &Fiber::state));
  }

  Fiber* pick() {
    size_t turn = random_.below(count(State::runnable));
    for (Fiber& fiber : fibers_) {
      if (fiber.state == State::runnable && turn-- == 0) return &fiber;
    }
    return nullptr;
  }

  World& world_;
  Random random_;
  Context scheduler_;
  std::deque<Fiber> fibers_;
  Fiber* current_ = nullptr;
  Nanoseconds time_ = 0;
  size_t at_gate_ = 0;
  size_t foreground_left_ = 0;
  bool failed_ = false;
};

}  // namespace

Trial check(const Settings& settings, const PageInput& input) {
  World world(settings, input);
  const Sample begin = world.run().sample(0);
  const bool finished = RandomSchedule(world, settings.point_seed()).run();
  Trial trial = world.run().summarise(begin, world.run().sample(world.run().finished_at()), {});
  trial.metrics["schedules"] = 1;
  if (finished) {
    world.check_at_rest(trial.violations);
  } else if (trial.violations.empty()) {
    Violation deadlock = {"deadlock", "processes sleep with nobody left to wake them"};
    for (const Process& process : world.processes()) {
      deadlock.story.push_back(process.name() + " " + world.run().activity(process));
    }
    trial.violations.push_back(deadlock);
  }
  return trial;
}

}  // namespace shmlab::sim
