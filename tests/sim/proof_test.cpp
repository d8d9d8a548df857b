// What a complete search covers besides the order of accesses: draws, spins, timeouts and budgets.
#include "shm/core/draws.hpp"
#include "tests/sim/small_program.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::checker {
namespace {

using Body = std::function<void(Shared&)>;
using Outcome = CheckReport::Proof::Outcome;

std::string verdict_of(SmallProgram program, Model model = Model::weak) {
  const Findings findings = program.prove(model);
  if (findings.failure) return findings.failure->violation.kind;
  return findings.is_proof() ? "proved" : "unfinished";
}

void set_x(Shared& s) { s.x.store(1); }
bool first_is_set(const Shared& s) { return s.r[0] != 0; }

}  // namespace

TEST_CASE("steps that commute are tried in one order", "[checker][proof]") {
  const auto thrice = [](auto word) {
    return [=](Shared& s) {
      for (int step = 0; step < 3; ++step) (s.*word).fetch_add(1);
    };
  };
  CHECK(SmallProgram({thrice(&Shared::x), thrice(&Shared::y)}).prove(Model::weak).schedules == 1);
  SmallProgram contended({thrice(&Shared::x), thrice(&Shared::x)});
  CHECK(contended.prove(Model::weak).schedules == 20);  // 6 choose 3.
  CHECK(contended.prove(Model::weak, 20).is_proof());
  CHECK(contended.prove(Model::weak, 19).proof == Outcome::out_of_budget);
}

TEST_CASE("every outcome of a small draw is tried, and a wide one is owned up to",
          "[checker][proof]") {
  const auto drawing = [](uint32_t limit) {
    return [=](Shared& s) {
      Draws draws(1, Draws::Purpose::work);
      s.r[0] = draws.draw(Chance::percent(0.001)) && draws.below(limit) == limit - 1 ? 1 : 0;
    };
  };
  CHECK(verdict_of(SmallProgram({drawing(16)}, first_is_set)) == "sought");
  CHECK(!SmallProgram({drawing(16)}).prove(Model::sc).drew_from_seed);
  CHECK(SmallProgram({drawing(17)}).prove(Model::sc).drew_from_seed);
}

TEST_CASE("a spin loop is a wait, however it is written", "[checker][proof]") {
  const Body bare = [](Shared& s) {
    while (s.x.load(cpu::relaxed) == 0) continue;
  };
  const Body on_two_words = [](Shared& s) {
    while (s.x.load() == 0 && s.y.fetch_or(0) == 0) cpu::pause();
  };
  const Body napping = [](Shared& s) {
    while (s.x.spin_until([](uint32_t seen) { return seen != 0; }, 100).value == 0) cpu::yield();
  };
  const Body spinner = GENERATE_REF(bare, on_two_words, napping);
  const Model model = GENERATE(Model::sc, Model::tso, Model::weak);
  CHECK(verdict_of(SmallProgram({spinner, set_x}), model) == "proved");
  CHECK(verdict_of(SmallProgram({spinner, [](Shared& s) { s.z.store(1); }}), model) == "deadlock");
}

TEST_CASE("what a thread does only after it has waited is reached", "[checker][proof]") {
  const Body remembers = [](Shared& s) {
    for (; s.x.load() == 0; cpu::pause()) s.r[0] = 1;
  };
  const Body gives_up = [](Shared& s) {
    int rounds = 0;
    for (; rounds < 100 && s.x.load() == 0; ++rounds) cpu::pause();
    s.r[0] = rounds == 100 ? 1 : 0;
  };
  const Body times_out = [](Shared& s) {
    s.r[0] = s.x.wait(0, second) == cpu::WaitResult::timed_out ? 1 : 0;
  };
  const Body waker = [](Shared& s) {
    set_x(s);
    s.x.wake();
  };
  const Body waiter = GENERATE_REF(remembers, gives_up, times_out);
  CHECK(verdict_of(SmallProgram({waker, waiter}, first_is_set)) == "sought");
}

TEST_CASE("states are not joined if a thread has acquired more in one", "[checker][proof]") {
  struct Joinable : SmallProgram {
    using SmallProgram::SmallProgram;
    bool describe(State& /*state*/) const override { return true; }
  };
  const bool races = GENERATE(false, true);
  const Body writer = [=](Shared& s) {
    races ? s.data.set(1) : s.x.store(1, cpu::relaxed);
    s.y.store(1, cpu::release);
    s.z.store(1, cpu::relaxed);
  };
  const Body reader = [=](Shared& s) {
    {
      const cpu::Traceless traceless;
      s.y.load(cpu::acquire);
    }
    if (s.y.load(cpu::relaxed) == 0) return;
    if (s.z.load(cpu::relaxed) == 0 || cpu::drawn(0, 2) == 0) return;
    s.r[0] = (races ? s.data.get() : s.x.load(cpu::relaxed)) == 0 ? 1 : 0;
  };
  Joinable program({writer, reader}, first_is_set);
  Execution execution(program, Model::weak);
  const Findings findings = explore(execution, {.schedules_max = UINT64_MAX,
                                                .is_complete = true,
                                                .core_count = 1,
                                                .schedules_before_splitting = 1});
  CHECK(findings.failure.value().violation.kind == (races ? "data-race" : "sought"));
}

TEST_CASE("a loop that writes for ever is never proved", "[checker][proof]") {
  const Body restless = [](Shared& s) {
    while (s.x.load() == 0) s.y.fetch_add(1);
  };
  CHECK(SmallProgram({restless, set_x}).prove(Model::sc).proof == Outcome::schedule_too_long);
}

TEST_CASE("a long operation is told from a livelock by the data that it meets", "[checker]") {
  const auto writer = [](uint32_t modulus) {
    return SmallProgram({[=](Shared& s) {
      for (uint32_t step = 0; step < 200'000; ++step) s.data.set(step % modulus);
    }});
  };
  CHECK(!writer(UINT32_MAX).sample(Model::sc, 1).failure);
  CHECK(writer(2).sample(Model::sc, 1).failure.value().violation.kind == "livelock");
}

}  // namespace shmlab::checker
