// What the checker finds and how it explains it, in programs small enough to reason about; then
// every registered strategy under it.
#include <memory>

#include "config/base/text.hpp"
#include "config/settings/resolve.hpp"
#include "daemon/checker/token.hpp"
#include "daemon/sim/engines.hpp"
#include "shm/core/random.hpp"
#include "tests/sim/small_program.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::checker {
namespace {

using Catch::Contains;
using Body = std::function<void(Shared&)>;

std::string kind_of(const Findings& findings) {
  return findings.failure ? findings.failure->violation.kind : "none";
}

std::string story_of(const Findings& findings) {
  REQUIRE(findings.failure);
  return join(findings.failure->violation.story, "\n");
}

SmallProgram hand_over(Order store, Order load) {
  return SmallProgram({[=](Shared& s) {
                         s.data.set(7);
                         s.x.store(1, store);
                       },
                       [=](Shared& s) {
                         while (s.x.load(load) == 0) continue;
                         s.r[0] = s.data.get();
                       }});
}

// The sleeper announces itself in y, and the waker looks there. Each needs its fence.
SmallProgram wake_up(Order wakers_fence, Nanoseconds timeout) {
  return SmallProgram({[=](Shared& s) {
                         s.y.store(1, cpu::relaxed);
                         while (s.x.load(cpu::relaxed) == 0) s.x.wait(0, timeout);
                       },
                       [=](Shared& s) {
                         s.x.store(1, cpu::relaxed);
                         cpu::fence(wakers_fence);
                         if (s.y.load(cpu::relaxed) != 0) s.x.wake();
                       }});
}

void lock(cpu::Atomic<uint32_t>& word) {
  while (word.exchange(1) != 0) word.spin_until([](uint32_t held) { return held == 0; }, 100);
}

// Every workload that takes the strategy, since one may take it without using it: `lock` has a
// spinlock only inside some LWLocks.
std::vector<Settings> points_for(const Strategy& strategy, std::vector<Given> given) {
  given.push_back({std::string(strategy.setting), std::string(strategy.name)});
  given.push_back({"proof-schedules", "40"});
  std::vector<Settings> points;
  std::string refusals;
  for (const std::string& name : workload_names()) {
    try {
      points.push_back(resolve(workload_named(name), given, true));
    } catch (const UserError& error) {
      refusals += name + ": " + error.what() + "\n";
    }
  }
  if (points.empty()) throw RunError("no workload takes it:\n{}", refusals);
  return points;
}

}  // namespace

TEST_CASE("a race is found unless a release and an acquire order the accesses", "[checker]") {
  CHECK(kind_of(hand_over(cpu::release, cpu::acquire).sample(Model::weak)) == "none");
  CHECK(kind_of(hand_over(cpu::relaxed, cpu::acquire).sample(Model::weak)) == "data-race");
  CHECK(kind_of(hand_over(cpu::relaxed, cpu::relaxed).sample(Model::tso)) == "none");

  const Findings findings = hand_over(cpu::release, cpu::relaxed).sample(Model::weak);
  CHECK_THAT(story_of(findings),
             Contains("thread 0  write data = 7  tests/sim/checker_test.cpp:") &&
                 Contains("thread 1  read data is 7") && Contains("races with step 1"));
  CHECK(findings.failure->schedule.departures.empty());
}

TEST_CASE("bulk accesses race only where they overlap", "[checker]") {
  std::array<std::byte, 256> bytes = {};
  const auto verdict = [&](size_t from, size_t count, cpu::Access access) {
    return kind_of(SmallProgram({[&](Shared&) { cpu::touch(&bytes[60], 80, cpu::Access::write); },
                                 [&](Shared&) { cpu::touch(&bytes[from], count, access); }})
                       .exhaust(Model::sc));
  };
  CHECK(verdict(0, 60, cpu::Access::write) == "none");
  CHECK(verdict(140, 100, cpu::Access::write) == "none");
  CHECK(verdict(0, 61, cpu::Access::read) == "data-race");
  CHECK(verdict(139, 1, cpu::Access::write) == "data-race");
  CHECK(verdict(0, 256, cpu::Access::racy_read) == "none");

  // A relaxed flag fixes which comes first, and orders nothing.
  const std::array<Body, 2> uses = {
      [](Shared& s) { s.y.store(1, cpu::relaxed); },
      [](Shared& s) { cpu::touch(&s.y, 2 * sizeof(s.y), cpu::Access::read); }};
  const size_t first = GENERATE(0, 1);
  SmallProgram over_atomic({[&](Shared& s) {
                              uses[first](s);
                              s.x.store(1, cpu::relaxed);
                            },
                            [&](Shared& s) {
                              if (s.x.load(cpu::relaxed) == 1) uses[1 - first](s);
                            }});
  CHECK(kind_of(over_atomic.exhaust(Model::weak)) == "data-race");
}

TEST_CASE("a word that is overwritten in bulk forgets its older stores", "[checker]") {
  const Body overwrite = [](Shared& s) {
    const uint32_t nine = 9;
    s.x.store(1, cpu::relaxed);
    cpu::write_bytes(&s.x, &nine, sizeof(nine));
    s.y.store(1, cpu::release);
  };
  const Body read = [](Shared& s) { s.r[0] = s.y.load() == 1 ? s.x.load(cpu::relaxed) : 9; };
  SmallProgram program({overwrite, read},
                       [](const Shared& s) { return s.r[0] != 9 || s.x.peek() != 9; });
  CHECK(kind_of(program.exhaust(GENERATE(Model::sc, Model::tso, Model::weak))) == "none");
}

TEST_CASE("a lost wake-up is found, and a timeout does not excuse it", "[checker]") {
  CHECK(kind_of(wake_up(cpu::seq_cst, cpu::forever).exhaust(Model::weak, 4)) == "none");
  CHECK(kind_of(wake_up(cpu::seq_cst, second).exhaust(Model::weak, 4)) == "none");
  CHECK(kind_of(wake_up(cpu::relaxed, cpu::forever).exhaust(Model::sc, 4)) == "none");
  CHECK(kind_of(wake_up(cpu::relaxed, second).sample(Model::weak)) == "lost-wake-up");

  const Findings findings = wake_up(cpu::relaxed, cpu::forever).sample(Model::tso);
  CHECK(kind_of(findings) == "deadlock");
  CHECK_THAT(story_of(findings), Contains("buffered: still unseen") && Contains("stale: misses"));
}

TEST_CASE("spinning for ever is a deadlock or a livelock, and is told briefly", "[checker]") {
  const auto both = [](auto first, auto second) {
    return [=](Shared& s) {
      lock(s.*first);
      lock(s.*second);
      (s.*second).store(0);
      (s.*first).store(0);
    };
  };
  const Body forwards = both(&Shared::x, &Shared::y);
  CHECK(kind_of(SmallProgram({forwards, forwards}).sample(Model::weak)) == "none");
  const Findings crossed = SmallProgram({forwards, both(&Shared::y, &Shared::x)}).sample(Model::sc);
  REQUIRE(kind_of(crossed) == "deadlock");
  CHECK(crossed.failure->violation.story.size() < 20);

  const Body poll = [](Shared& s) {
    for (bool done = false; !done; s.x.store(0)) {
      lock(s.x);
      done = s.data.get() != 0;
    }
  };
  const Body finish = [](Shared& s) {
    lock(s.x);
    s.data.set(1);
    s.x.store(0);
  };
  const Findings endless = SmallProgram({poll, poll}).sample(Model::sc);
  REQUIRE(kind_of(endless) == "livelock");
  CHECK(endless.failure->violation.story.size() < 30);
  CHECK(kind_of(SmallProgram({poll, poll, finish}).sample(Model::weak, 300)) == "none");
}

TEST_CASE("a bounded spin is seen to run out", "[checker]") {
  const Body impatient = [](Shared& s) {
    s.r[0] = s.x.spin_until([](uint32_t value) { return value != 0; }, 1000).value;
  };
  SmallProgram program({impatient, [](Shared& s) { s.x.store(1); }},
                       [](const Shared& s) { return s.r[0] == 0; });
  CHECK(kind_of(program.exhaust(Model::sc, 0)) == "none");
  CHECK(kind_of(program.exhaust(Model::sc, 1)) == "sought");
}

TEST_CASE("an exhaustive search sees each interleaving within its bound once", "[checker]") {
  const Body three_steps = [](Shared& s) {
    for (int step = 0; step < 3; ++step) s.x.fetch_add(1);
  };
  SmallProgram program({three_steps, three_steps});
  CHECK(program.exhaust(Model::sc, 0).schedules == 2);
  CHECK(program.exhaust(Model::sc, 1).schedules == 6);
  CHECK(program.exhaust(Model::sc).schedules == 20);  // 6 choose 3.
}

TEST_CASE("a failure is shrunk to the one preemption that matters", "[checker]") {
  const Body raise = [](Shared& s) {
    for (int noise = 0; noise < 10; ++noise) s.y.fetch_add(1);
    s.x.store(s.x.load() + 1);
  };
  SmallProgram program({raise, raise}, [](const Shared& s) { return s.x.peek() != 2; });
  const std::string story = story_of(program.sample(Model::sc));
  CHECK_THAT(story, Contains("preempted"));
  CHECK(story.find("preempted") == story.rfind("preempted"));
}

TEST_CASE("what a stopped thread owns is freed, and a crash is a violation", "[checker]") {
  const auto owned = std::make_shared<int>();
  const Body sleeper = [&](Shared& s) {
    const std::shared_ptr<int> on_its_stack = owned;  // NOLINT(performance-unnecessary-copy-*)
    while (true) s.x.wait(0);
  };
  CHECK(kind_of(SmallProgram({sleeper}).sample(Model::sc)) == "deadlock");
  CHECK(owned.use_count() == 1);

  const Mapping forbidden(4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  const Body wild = [&](Shared& s) {
    if (s.x.load() == 1) s.r[0] = std::to_integer<uint32_t>(forbidden.bytes().front());
  };
  const Findings findings = SmallProgram({wild, [](Shared& s) { s.x.store(1); }}).sample(Model::sc);
  CHECK(kind_of(findings) == "crash");
  CHECK_THAT(story_of(findings), Contains("load x is 1"));
}

TEST_CASE("a token holds any schedule, and a damaged one is refused", "[checker]") {
  Random random(GENERATE(range(0, 20)));
  const auto number = [&] {
    return static_cast<uint32_t>(random.next() >> (32 + random.below(32)));
  };
  Schedule schedule = {.seed = random.next(), .weakening = {number(), number(), cpu::acquire}};
  for (int count = random.below(5); count > 0; --count) {
    schedule.departures.push_back({{random.below(no_thread), number(), number()}, number()});
  }
  const std::string token = token_of(schedule, "tso", 5);
  CHECK(token_of(schedule_of(token, "tso", 5), "tso", 5) == token);
  CHECK_THROWS_WITH(schedule_of(token, "tso", 6), Contains("other settings"));
  CHECK_THROWS_WITH(schedule_of(token, "sc", 5), Contains("--memory tso"));
  CHECK_THROWS_WITH(schedule_of(token.substr(0, random.below(token.size())), "tso", 5),
                    Contains("not a whole token"));
}

TEST_CASE("every correct strategy passes, and every wrong one fails", "[checker][conformance]") {
  for (const Strategy& strategy : all_strategies()) {
    // The optimum is of one client's replay of a trace, which the checker refuses.
    if (strategy.native_only || strategy.name == "optimal") continue;
    CAPTURE(strategy.setting, strategy.name);
    if (!strategy.correct) {
      const auto fails = [](const Settings& point) {
        return !sim::check(point, {}).violations.empty();
      };
      CHECK(std::ranges::any_of(points_for(strategy, {{"schedules", "10000"}}), fails));
      continue;
    }
    for (const char* memory : {"sc", "tso", "weak"}) {
      for (const Settings& point :
           points_for(strategy, {{"memory", memory}, {"schedules", "40"}})) {
        CAPTURE(memory, point.workload().name);
        const Trial trial = sim::check(point, {});
        for (const Violation& violation : trial.violations) {
          FAIL_CHECK(violation.message << "\n" << join(violation.story, "\n"));
        }
        CHECK(trial.metrics.at("schedules") == 40);
      }
    }
  }
}

}  // namespace shmlab::checker
