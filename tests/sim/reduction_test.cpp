// The complete search against plain enumeration, on random programs.
#include <map>
#include <set>

#include "daemon/checker/choosers.hpp"
#include "tests/sim/small_program.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::checker {
namespace {

enum class Kind : uint8_t {
  load,
  store,
  add,
  cas,
  change,
  fence,
  light_fence,
  heavy_fence,
  skip_unless_read,  // The next instruction, unless the one before gave something.
  read_plain,
  write_plain,
  read_racily,
  spin,
  set_bit,
  sleep,
  wake,
  pass_on,  // Stores, if another word is set, and forgets which it did.
};

struct Instruction {
  Kind kind;
  size_t word;
  uint32_t value;
  Order order;
};
using Code = std::vector<std::vector<Instruction>>;
using Outcome = std::vector<uint32_t>;  // What each instruction gave, then the words.

uint32_t execute(const Instruction& instruction, Shared& s) {
  const auto [kind, index, value, order] = instruction;
  cpu::Atomic<uint32_t>& word = index == 0 ? s.x : index == 1 ? s.y : s.z;
  uint32_t found = 0;
  if (kind == Kind::load) return word.load(order);
  if (kind == Kind::add) return word.fetch_add(value, order);
  if (kind == Kind::change) return word.change([](uint32_t old) { return old * 3 % 7; });
  if (kind == Kind::read_plain) return s.data.get();
  if (kind == Kind::wake) return word.wake();
  if (kind == Kind::cas) word.compare_exchange(found, value, order);
  if (kind == Kind::store) word.store(value, order);
  if (kind == Kind::fence) cpu::fence(order);
  if (kind == Kind::light_fence) cpu::light_fence();
  if (kind == Kind::heavy_fence) cpu::heavy_fence();
  if (kind == Kind::write_plain) s.data.set(value);
  if (kind == Kind::sleep) word.wait(0);
  if (kind == Kind::pass_on) {
    const cpu::Traceless traceless;
    if ((index == 0 ? s.y : s.x).load(cpu::relaxed) != 0) word.store(1, cpu::release);
  }
  if (kind == Kind::read_racily) {
    cpu::touch(&s.data, sizeof(s.data), cpu::Access::racy_read);
    return s.data.peek();
  }
  const auto is_even = [](uint32_t seen) { return seen % 2 == 0; };
  while (kind == Kind::set_bit && !is_even(found = word.fetch_or(1, order))) {
    cpu::start_over();
    word.spin_until(is_even, endless_spins);
  }
  while (kind == Kind::spin && found == 0) {
    found = word.spin_until([](uint32_t seen) { return seen != 0; }, endless_spins).value;
  }
  return found;
}

// It counts how often each outcome is reached, in totals that survive a search's forks.
class RandomProgram final : public Program {
 public:
  explicit RandomProgram(Code code) : code_(std::move(code)) {}

  std::set<size_t> reached() const {
    std::set<size_t> numbers;
    for (size_t number = 0; number < numbers_.size(); ++number) {
      if (counts_[number] != 0) numbers.insert(number);
    }
    return numbers;
  }
  void stop_numbering() { is_numbering_ = false; }  // Any other outcome is then a failure.

  size_t thread_count() const override { return code_.size(); }
  std::span<uint64_t> totals() override { return counts_; }
  bool describe(State& state) const override {
    state.add_bytes(std::as_bytes(std::span(&shared_, 1)));
    state.add_bytes(std::as_bytes(std::span(outcome_)));
    return true;
  }
  void reset(uint64_t /*seed*/) override {
    shared_ = {};
    outcome_.assign(code_.size() * length_max, 0);
  }
  bool run(ThreadId thread) override {
    uint32_t last = 0;
    for (size_t at = 0; at < code_[thread].size(); ++at) {
      const Instruction& instruction = code_[thread][at];
      const bool skips = instruction.kind == Kind::skip_unless_read && last == 0;
      last = outcome_[thread * length_max + at] = execute(instruction, shared_);
      at += skips ? 1 : 0;
    }
    return true;
  }
  std::optional<Violation> check_at_rest() override {
    outcome_.insert(outcome_.end(), {shared_.x.peek(), shared_.y.peek(), shared_.z.peek()});
    if (is_numbering_) numbers_.try_emplace(outcome_, numbers_.size());
    const auto found = numbers_.find(outcome_);
    if (found == numbers_.end()) return Violation{"impossible", "enumeration has no such outcome"};
    ++counts_.at(found->second);
    return std::nullopt;
  }

 private:
  static constexpr size_t length_max = 12;

  Code code_;
  Shared shared_ = {};
  Outcome outcome_;
  std::map<Outcome, size_t> numbers_;
  std::vector<uint64_t> counts_ = std::vector<uint64_t>(1024);
  bool is_numbering_ = true;
};

// Every schedule, without the early returns and extra rounds that a proof says it leaves out.
class Enumerator final : public Chooser {
 public:
  bool advance() {
    stale_count_ = 0;
    return all_.advance();
  }
  ThreadId pick(const Turn& turn) override { return all_.pick(turn); }
  uint32_t answer(const Point& point, Question question, uint32_t count) override {
    if (question != Question::staleness || stale_count_ == stale_answers_max) return 0;
    const uint32_t given = all_.answer(point, question, count);
    stale_count_ += given != 0 ? 1 : 0;
    return given;
  }

 private:
  static constexpr uint32_t stale_answers_max = 10;  // Or a spinner could miss a store for ever.

  ExhaustiveChooser all_{UINT32_MAX};
  uint32_t stale_count_ = 0;
};

Order order_for(Kind kind, Random& random) {
  const Order any = std::array{cpu::relaxed, cpu::acq_rel, cpu::seq_cst}[random.below(3)];
  if (any != cpu::acq_rel) return kind == Kind::fence ? cpu::seq_cst : any;
  return kind == Kind::load ? cpu::acquire : kind == Kind::store ? cpu::release : any;
}

Code random_code(Random& random, const std::vector<Kind>& kinds, size_t plain_count) {
  const std::vector<std::vector<size_t>> shapes = {{3, 3},    {4, 3},    {4, 4},      {2, 2, 2},
                                                   {3, 2, 1}, {3, 2, 2}, {2, 1, 1, 1}};
  const size_t word_count = 1 + random.below(5) / 2 + (random.below(2) == 0 ? 0 : 1);
  Code code;
  uint32_t value = 0;
  for (const size_t length : shapes[random.below(shapes.size())]) {
    std::vector<Instruction>& thread = code.emplace_back();
    while (thread.size() < length) {
      const Kind kind = kinds[random.below(kinds.size())];
      thread.push_back({kind, random.below(word_count), ++value, order_for(kind, random)});
    }
  }
  // The read comes last and behind a test, so that it races only in some orders. A write for racy
  // reads follows an access, since enumeration never preempts a thread before its first.
  for (size_t thread = 0; thread < plain_count; ++thread) {
    std::vector<Instruction>& own = code[thread];
    const Instruction plain = {thread == 0 ? Kind::write_plain : Kind::read_plain, 0, ++value};
    if (thread == 0) {
      own.insert(own.begin() + (plain_count == 1 ? 1 : random.below(2)), plain);
      if (plain_count == 1) own.front() = {Kind::add, 0, 1, cpu::relaxed};
    } else {
      own.insert(own.end(), {{Kind::skip_unless_read}, plain});
    }
  }
  return code;
}

struct Tally {
  uint64_t enumerated = 0;
  uint64_t reduced = 0;
  std::map<std::string, size_t> verdicts;
};

constexpr uint64_t enumeration_steps_max = 60'000;  // The few programs beyond are left out.

void compare(const Code& code, Model model, size_t core_count, Tally& tally) {
  RandomProgram program(code);
  Execution execution(program, model);
  std::set<std::string> failures;
  Enumerator enumerator;
  uint64_t steps = 0;
  do {
    if ((steps += execution.step_count()) > enumeration_steps_max) return;
    ++tally.enumerated;
    if (const auto violation = execution.run(0, enumerator, {})) failures.insert(violation->kind);
  } while (enumerator.advance() && failures.empty());
  const std::set<size_t> outcomes = program.reached();
  if (failures.empty()) program.stop_numbering();

  const Findings findings = explore(execution, {.schedules_max = UINT64_MAX,
                                                .explains = false,
                                                .is_complete = true,
                                                .core_count = core_count,
                                                .schedules_before_splitting = 1});
  tally.reduced += findings.schedules;
  ++tally.verdicts[findings.failure ? findings.failure->violation.kind : "none"];
  if (failures.empty()) {
    REQUIRE(findings.is_proof());
    REQUIRE(program.reached() == outcomes);
  } else {
    REQUIRE(findings.failure);
    REQUIRE(failures.contains(findings.failure->violation.kind));
    REQUIRE(replay(execution, findings.failure->schedule).failure);
  }
}

// SHMLAB_PROGRAMS multiplies their number.
Tally compare_many(uint64_t count, const std::vector<Kind>& kinds, size_t plain_count = 0,
                   size_t core_count = 0) {
  if (const char* factor = std::getenv("SHMLAB_PROGRAMS")) count *= std::stoul(factor);
  Tally tally;
  for (uint64_t seed = 0; seed < count; ++seed) {
    Random random(seed, kinds.size());
    const Code code = random_code(random, kinds, plain_count);
    for (const Model model : {Model::sc, Model::tso, Model::weak}) {
      CAPTURE(seed, model);
      compare(code, model, core_count, tally);
    }
  }
  return tally;
}

std::vector<Kind> accesses_and(std::vector<Kind> kinds) {
  kinds.insert(kinds.end(), {Kind::load, Kind::load, Kind::load, Kind::store, Kind::store,
                             Kind::store, Kind::add, Kind::cas, Kind::fence});
  return kinds;
}

}  // namespace

TEST_CASE("reduction keeps the outcomes of random programs", "[checker][reduction]") {
  Tally tally = compare_many(1000, accesses_and({Kind::skip_unless_read}));
  CHECK(tally.verdicts["none"] > 2700);
  CHECK(tally.reduced * 4 < tally.enumerated);
  compare_many(200, accesses_and({Kind::change, Kind::light_fence, Kind::heavy_fence}));
}

TEST_CASE("reduction keeps the races of random programs", "[checker][reduction]") {
  Tally tally = compare_many(1000, accesses_and({Kind::add, Kind::fence}), 2);
  CHECK(tally.verdicts["data-race"] > 500);
  CHECK(tally.verdicts["none"] > 500);
  compare_many(100, accesses_and({Kind::read_racily, Kind::read_racily}), 1);
}

TEST_CASE("reduction keeps the outcomes and deadlocks of waiting", "[checker][reduction]") {
  const std::vector<Kind> waits = GENERATE(std::vector{Kind::spin, Kind::set_bit},
                                           std::vector{Kind::sleep, Kind::wake, Kind::wake});
  Tally tally = compare_many(150, accesses_and(waits));
  CHECK(tally.verdicts["deadlock"] > 30);
  CHECK(tally.verdicts["none"] > 30);
}

TEST_CASE("a search that is split among processes misses nothing", "[checker][reduction]") {
  compare_many(30, accesses_and({Kind::skip_unless_read}), 0, 3);
  compare_many(10, accesses_and({Kind::add, Kind::read_racily}), 1, 2);
}

TEST_CASE("joining schedules that reach one state misses nothing", "[checker][reduction]") {
  const size_t plain_count = GENERATE(0, 2);
  compare_many(60, accesses_and({Kind::pass_on, Kind::pass_on, Kind::pass_on}), plain_count, 2);
  compare_many(20, accesses_and({Kind::pass_on, Kind::pass_on, Kind::spin, Kind::wake}), 0, 1);
}

TEST_CASE("a load that newer stores would blind is also tried before them",
          "[checker][reduction]") {
  Code code = {{}, {{Kind::load, 0, 0, cpu::relaxed}}};
  for (uint32_t value = 1; value <= 11; ++value) {
    code[0].push_back({Kind::store, 0, value, cpu::relaxed});
  }
  Tally tally;
  compare(code, Model::weak, 0, tally);
}

}  // namespace shmlab::checker
