// Each memory model allows the outcomes that it should, and no others.
#include <deque>
#include <set>

#include "shm/core/random.hpp"
#include "tests/sim/small_program.hpp"
#include "tests/support/catch.hpp"

namespace shmlab::checker {
namespace {

using cpu::acq_rel;
using cpu::acquire;
using cpu::relaxed;
using cpu::release;
using cpu::seq_cst;

constexpr Order no_fence = relaxed;

// The models that show the outcome. All searches must agree on each.
std::string models_of(SmallProgram program) {
  std::string models;
  for (const auto& [model, name] :
       {std::pair{Model::sc, "sc"}, {Model::tso, "tso"}, {Model::weak, "weak"}}) {
    CAPTURE(name);
    const Findings all = program.exhaust(model);
    CHECK(all.complete != all.failure.has_value());
    CHECK(program.sample(model).failure.has_value() == all.failure.has_value());
    CHECK(program.prove(model).is_proof() == all.complete);
    if (all.failure) models += (models.empty() ? "" : " ") + std::string(name);
  }
  return models;
}

bool both_zero(const Shared& s) { return s.r[0] == 0 && s.r[1] == 0; }
bool flag_without_message(const Shared& s) { return s.r[0] == 1 && s.r[1] == 0; }

using Fence = std::function<void()>;
Fence fence(Order order) {
  return [order] { cpu::fence(order); };
}

std::string store_buffering(Order store, Order load, const Fence& left, const Fence& right) {
  return models_of(SmallProgram({[&](Shared& s) {
                                   s.x.store(1, store);
                                   left();
                                   s.r[0] = s.y.load(load);
                                 },
                                 [&](Shared& s) {
                                   s.y.store(1, store);
                                   right();
                                   s.r[1] = s.x.load(load);
                                 }},
                                both_zero));
}

std::string message_passing(Order store, Order load, Order before_store, Order after_load) {
  return models_of(SmallProgram({[=](Shared& s) {
                                   s.x.store(1, relaxed);
                                   cpu::fence(before_store);
                                   s.y.store(1, store);
                                 },
                                 [=](Shared& s) {
                                   s.r[0] = s.y.load(load);
                                   cpu::fence(after_load);
                                   s.r[1] = s.x.load(relaxed);
                                 }},
                                flag_without_message));
}

std::string independent_reads(Order store, Order load, Order between) {
  const auto reader = [=](size_t first, auto one, auto other) {
    return [=](Shared& s) {
      s.r[first] = (s.*one).load(load);
      cpu::fence(between);
      s.r[first + 1] = (s.*other).load(load);
    };
  };
  return models_of(SmallProgram(
      {[=](Shared& s) { s.x.store(1, store); }, [=](Shared& s) { s.y.store(1, store); },
       reader(0, &Shared::x, &Shared::y), reader(2, &Shared::y, &Shared::x)},
      [](const Shared& s) { return flag_without_message(s) && s.r[2] == 1 && s.r[3] == 0; }));
}

// One thread publishes x with y = 1, another turns that into 2, and a third acquires the 2.
std::string relayed(const std::function<void(Shared&)>& relay, Order store, Order before_store) {
  return models_of(SmallProgram({[=](Shared& s) {
                                   s.x.store(1, relaxed);
                                   cpu::fence(before_store);
                                   s.y.store(1, store);
                                 },
                                 relay,
                                 [](Shared& s) {
                                   s.r[0] = s.y.load(acquire) == 2 ? 1 : 0;
                                   s.r[1] = s.x.load(relaxed);
                                 }},
                                flag_without_message));
}

std::string crossed_writes(Order second, Order between) {
  const auto writer = [=](auto one, auto other) {
    return [=](Shared& s) {
      (s.*one).store(1, second == seq_cst ? seq_cst : relaxed);
      cpu::fence(between);
      (s.*other).store(2, second);
    };
  };
  return models_of(SmallProgram({writer(&Shared::x, &Shared::y), writer(&Shared::y, &Shared::x)},
                                [](const Shared& s) { return s.x.peek() + s.y.peek() == 2; }));
}

// Random programs, and x86-TSO as Owens, Sarkar and Sewell define it, with nothing put off.

struct Instruction {
  enum Kind : uint8_t { load, store, add, fence } kind;
  size_t word;
  uint32_t value;
};
using Code = std::vector<std::vector<Instruction>>;
using Outcomes = std::set<std::vector<uint32_t>>;  // The registers, then the two words.
constexpr size_t registers_each = 3;

struct Machine {
  std::vector<uint32_t> values;
  std::vector<size_t> next;
  std::vector<std::vector<std::pair<size_t, uint32_t>>> buffers;

  auto operator<=>(const Machine&) const = default;
  uint32_t& memory(size_t word) { return values[values.size() - 2 + word]; }

  bool drain_one(size_t thread) {
    if (buffers[thread].empty()) return false;
    memory(buffers[thread].front().first) = buffers[thread].front().second;
    buffers[thread].erase(buffers[thread].begin());
    return true;
  }

  bool execute(const Code& code, size_t thread, bool has_buffers) {
    if (next[thread] == code[thread].size()) return false;
    const auto [kind, word, value] = code[thread][next[thread]];
    if (kind >= Instruction::add && !buffers[thread].empty()) return false;
    uint32_t& result = values[thread * registers_each + next[thread]++];
    if (kind == Instruction::store) buffers[thread].emplace_back(word, value);
    if (kind == Instruction::add) result = std::exchange(memory(word), memory(word) + value);
    if (kind == Instruction::load) {
      result = memory(word);
      for (const auto& [own, buffered] : buffers[thread]) result = own == word ? buffered : result;
    }
    if (!has_buffers) drain_one(thread);
    return true;
  }
};

Outcomes by_definition(const Code& code, bool has_buffers) {
  const Machine start = {std::vector<uint32_t>(code.size() * registers_each + 2),
                         std::vector<size_t>(code.size()), decltype(Machine::buffers)(code.size())};
  std::set<Machine> seen = {start};
  Outcomes outcomes;
  for (std::deque<Machine> open = {start}; !open.empty(); open.pop_front()) {
    bool moved = false;
    for (size_t move = 0; move < 2 * code.size(); ++move) {
      Machine after = open.front();
      if (!(move % 2 == 0 ? after.drain_one(move / 2)
                          : after.execute(code, move / 2, has_buffers))) {
        continue;
      }
      moved = true;
      if (seen.insert(after).second) open.push_back(after);
    }
    if (!moved) outcomes.insert(open.front().values);
  }
  return outcomes;
}

Outcomes by_checker(const Code& code, Model model, Order order) {
  std::vector<uint32_t> registers(code.size() * registers_each);
  SmallProgram::Threads threads;
  for (size_t thread = 0; thread < code.size(); ++thread) {
    threads.emplace_back([&, thread](Shared& s) {
      uint32_t* result = &registers[thread * registers_each];
      for (const auto& [kind, word, value] : code[thread]) {
        cpu::Atomic<uint32_t>& atomic = word == 0 ? s.x : s.y;
        if (kind == Instruction::load) *result = atomic.load(order);
        if (kind == Instruction::store) atomic.store(value, order);
        if (kind == Instruction::add) *result = atomic.fetch_add(value, order);
        if (kind == Instruction::fence) cpu::fence();
        ++result;
      }
    });
  }
  Outcomes outcomes;
  SmallProgram(threads, [&](const Shared& s) {
    std::vector<uint32_t> values = registers;
    values.insert(values.end(), {s.x.peek(), s.y.peek()});
    outcomes.insert(values);
    return false;
  }).exhaust(model);
  return outcomes;
}

Code random_code(Random& random) {
  constexpr std::array kinds = {Instruction::load,  Instruction::load,  Instruction::load,
                                Instruction::store, Instruction::store, Instruction::store,
                                Instruction::add,   Instruction::fence};
  Code code(2 + random.below(2));
  uint32_t value = 1;
  for (auto& thread : code) {
    for (size_t count = code.size() == 2 ? 3 : 2; count > 0; --count) {
      thread.push_back({kinds[random.below(kinds.size())], random.below(size_t{2}), value *= 2});
    }
  }
  return code;
}

}  // namespace

TEST_CASE("litmus: store buffering", "[checker][litmus]") {
  const Fence none = fence(no_fence);
  const Fence full = fence(seq_cst);
  const Fence light = [] { cpu::light_fence(); };
  const Fence heavy = [] { cpu::heavy_fence(); };
  CHECK(store_buffering(relaxed, relaxed, none, none) == "tso weak");
  CHECK(store_buffering(release, acquire, none, none) == "tso weak");
  CHECK(store_buffering(relaxed, seq_cst, none, none) == "tso weak");
  CHECK(store_buffering(seq_cst, acquire, none, none) == "weak");
  CHECK(store_buffering(seq_cst, seq_cst, none, none).empty());
  CHECK(store_buffering(relaxed, relaxed, full, full).empty());
  CHECK(store_buffering(relaxed, relaxed, full, none) == "tso weak");
  CHECK(store_buffering(relaxed, relaxed, fence(acq_rel), fence(acq_rel)) == "tso weak");
  CHECK(store_buffering(relaxed, relaxed, light, heavy).empty());
  CHECK(store_buffering(relaxed, relaxed, light, full) == "tso weak");
  CHECK(store_buffering(relaxed, relaxed, light, light) == "tso weak");
  CHECK(store_buffering(relaxed, relaxed, none, heavy) == "weak");

  // A locked instruction is a full fence on x86, but not in C++.
  std::array<cpu::Atomic<uint32_t>, 2> own = {};
  CHECK(store_buffering(
            relaxed, relaxed, [&] { own[0].exchange(0); }, [&] { own[1].exchange(0); }) == "weak");
  CHECK(store_buffering(
            relaxed, relaxed, [&] { own[0].wake(); }, [&] { own[1].wait(1); })
            .empty());
}

TEST_CASE("litmus: message passing", "[checker][litmus]") {
  CHECK(message_passing(relaxed, relaxed, no_fence, no_fence) == "weak");
  CHECK(message_passing(release, relaxed, no_fence, no_fence) == "weak");
  CHECK(message_passing(relaxed, acquire, no_fence, no_fence) == "weak");
  CHECK(message_passing(relaxed, relaxed, acquire, release) == "weak");
  CHECK(message_passing(release, acquire, no_fence, no_fence).empty());
  CHECK(message_passing(relaxed, relaxed, release, acquire).empty());
  CHECK(message_passing(release, relaxed, no_fence, acquire).empty());
  CHECK(message_passing(relaxed, acquire, release, no_fence).empty());
}

TEST_CASE("litmus: coherence", "[checker][litmus]") {
  const auto write = [](uint32_t value) { return [=](Shared& s) { s.x.store(value, relaxed); }; };
  const auto read_twice = [](size_t first) {
    return [=](Shared& s) {
      s.r[first] = s.x.load(relaxed);
      s.r[first + 1] = s.x.load(relaxed);
    };
  };
  const auto reads = [](std::array<uint32_t, 8> values) {
    return [=](const Shared& s) { return s.r == values; };
  };
  CHECK(models_of(SmallProgram({write(1), read_twice(0)}, reads({0, 1}))) == "sc tso weak");
  CHECK(models_of(SmallProgram({write(1), read_twice(0)}, reads({1, 0}))).empty());
  CHECK(models_of(
            SmallProgram({write(1), write(2), read_twice(0), read_twice(2)}, reads({1, 2, 2, 1})))
            .empty());

  const auto write_then_read = [](Shared& s) {
    s.x.store(1, relaxed);
    s.r[0] = s.x.load(relaxed);
  };
  CHECK(models_of(SmallProgram({write_then_read, write(2)}, [](const Shared& s) {
          return s.r[0] == 0 || (s.r[0] == 2 && s.x.peek() == 1);
        })).empty());
}

TEST_CASE("litmus: independent reads of independent writes", "[checker][litmus]") {
  CHECK(independent_reads(relaxed, relaxed, no_fence) == "weak");
  CHECK(independent_reads(release, acquire, no_fence) == "weak");
  CHECK(independent_reads(relaxed, relaxed, acq_rel) == "weak");
  CHECK(independent_reads(seq_cst, seq_cst, no_fence).empty());
  CHECK(independent_reads(relaxed, relaxed, seq_cst).empty());
}

TEST_CASE("litmus: release sequences", "[checker][litmus]") {
  const auto by_update = [](Shared& s) { s.y.fetch_add(1, relaxed); };
  const auto by_store = [](Order between) {
    return [=](Shared& s) {
      if (s.y.load(relaxed) != 1) return;
      cpu::fence(between);
      s.y.store(2, relaxed);
    };
  };
  CHECK(relayed(by_update, release, no_fence).empty());
  CHECK(relayed(by_update, relaxed, release).empty());
  CHECK(relayed(by_update, relaxed, no_fence) == "weak");
  CHECK(relayed(by_store(no_fence), release, no_fence) == "weak");
  CHECK(relayed(by_store(acq_rel), release, no_fence).empty());
}

TEST_CASE("litmus: two writers that overwrite each other", "[checker][litmus]") {
  CHECK(crossed_writes(relaxed, no_fence) == "weak");
  CHECK(crossed_writes(release, no_fence) == "weak");
  CHECK(crossed_writes(seq_cst, no_fence).empty());
  CHECK(crossed_writes(relaxed, seq_cst).empty());
}

TEST_CASE("litmus: load buffering is left out, though C++ and Arm allow it", "[checker][litmus]") {
  const auto side = [](size_t result, auto from, auto to) {
    return [=](Shared& s) {
      s.r[result] = (s.*from).load(relaxed);
      (s.*to).store(1, relaxed);
    };
  };
  CHECK(models_of(SmallProgram({side(0, &Shared::x, &Shared::y), side(1, &Shared::y, &Shared::x)},
                               [](const Shared& s) { return s.r[0] + s.r[1] == 2; }))
            .empty());
}

TEST_CASE("random programs have exactly the outcomes that sc and tso define", "[checker][litmus]") {
  size_t telling_count = 0;
  for (uint64_t seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Code code = random_code(random);
    const Outcomes sc = by_definition(code, false);
    const Outcomes tso = by_definition(code, true);
    CHECK(by_checker(code, Model::sc, relaxed) == sc);
    CHECK(by_checker(code, Model::tso, relaxed) == tso);
    CHECK(by_checker(code, Model::tso, seq_cst) == sc);
    CHECK(by_checker(code, Model::weak, seq_cst) == sc);
    CHECK(std::ranges::includes(by_checker(code, Model::weak, relaxed), tso));
    telling_count += sc != tso ? 1 : 0;
  }
  CHECK(telling_count >= 3);
}

}  // namespace shmlab::checker
