#include "daemon/checker/story.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

namespace shmlab::checker {
namespace {

constexpr size_t whole_story_max = 40;
constexpr size_t turning_points_max = 4;
constexpr ptrdiff_t short_gap_max = 14;
constexpr size_t aligned_width_max = 56;  // A step with many flags must not push all others aside.

const Step* step_numbered(const Evidence& evidence, uint32_t number) {
  const auto found = std::ranges::lower_bound(evidence.steps, number, {}, &Step::number);
  return found != evidence.steps.end() && found->number == number ? &*found : nullptr;
}

std::string names_of(const Program& program, ThreadSet threads) {
  std::string text;
  for (ThreadSet rest = threads; rest != 0; rest &= rest - 1) {
    if (!text.empty()) text += std::has_single_bit(rest) ? " and " : ", ";
    text += program.thread_name(first_of(rest));
  }
  return text;
}

Violation describe_race(const Evidence& evidence) {
  const Program& program = evidence.program;
  const std::string place = program.name_of(evidence.race.address);
  const Step* earlier = step_numbered(evidence, evidence.race.earlier_step);
  if (earlier == nullptr) return {"data-race", "a data race on " + place};
  const auto side = [&](const Step& step) {
    return fmt::format("{}'s {} ({})", program.thread_name(step.thread), name_of(step.operation),
                       source_line(step.site));
  };
  return {"data-race", fmt::format("a data race on {}: nothing orders {} before {}", place,
                                   side(*earlier), side(evidence.steps.back()))};
}

Violation describe_deadlock(const Evidence& evidence) {
  const Interleaver& scheduler = evidence.scheduler;
  const ThreadSet stuck = scheduler.unfinished();
  bool lock_held = false;
  ThreadSet timed = 0;
  for (ThreadSet rest = stuck; rest != 0; rest &= rest - 1) {
    const ThreadId thread = first_of(rest);
    lock_held |= evidence.program.holds_a_lock(thread);
    if ((scheduler.asleep() & only(thread)) != 0 && scheduler.sleeps_with_timeout(thread)) {
      timed |= only(thread);
    }
  }
  if (timed != 0) {
    return {"lost-wake-up", fmt::format("a lost wake-up: only a timeout would wake {}",
                                        names_of(evidence.program, timed))};
  }
  const std::string names = names_of(evidence.program, stuck);
  if (lock_held || stuck != scheduler.asleep()) {
    return {"deadlock", fmt::format("a deadlock: {} would wait for ever", names)};
  }
  return {"deadlock", fmt::format("a lost wake-up: nobody is left to wake {}", names)};
}

bool writes(const Step& step) {
  return step.operation == Operation::write ||
         (step.operation >= Operation::store && step.operation <= Operation::cas);
}

std::string value_text(const Program& program, const Step& step, bool is_last) {
  const auto number_text = [&](uint64_t value) {
    if (std::string flags = program.decoded(step.address, value); !flags.empty()) return flags;
    return value < 100'000 ? fmt::format("{}", value) : fmt::format("{:#x}", value);
  };
  if (step.bytes > sizeof(uint64_t)) return fmt::format(" ({} bytes)", step.bytes);
  switch (step.operation) {
    case Operation::write:  // The checker stops before a write that races.
      return is_last ? "" : " = " + number_text(step.left);
    case Operation::store:
      return " = " + number_text(step.left);
    case Operation::exchange:
    case Operation::add:
    case Operation::bit_or:
    case Operation::bit_and:
    case Operation::cas:
      return fmt::format(": {} -> {}", number_text(step.found), number_text(step.left));
    case Operation::wake:
      return step.found == 0 ? ": nobody sleeps there" : fmt::format(": {} woken", step.found);
    case Operation::spin:
      return "";
    default:
      return step.address == nullptr ? "" : " is " + number_text(step.found);
  }
}

class Story {
 public:
  explicit Story(const Evidence& evidence) : evidence_(evidence) {
    drop_repeats();
    choose_steps();
  }

  std::vector<std::string> lines() const {
    std::vector<std::array<std::string, 3>> rows;
    std::array<size_t, 2> widths = {};
    for (const Step* step : shown_) {
      rows.push_back({evidence_.program.thread_name(step->thread), action(*step),
                      source_line(step->site) + remark(*step)});
      for (size_t column = 0; column < widths.size(); ++column) {
        const size_t width = rows.back()[column].size();
        if (width <= aligned_width_max) widths[column] = std::max(widths[column], width);
      }
    }
    std::vector<std::string> lines;
    const Step* expected = evidence_.steps.data();
    auto row = rows.begin();
    for (const Step* step : shown_) {
      if (step != expected) lines.push_back(gap(step - expected));
      expected = step + 1;
      const auto& [who, what, where] = *row++;
      lines.push_back(fmt::format("{:>4}  {:{}}  {:{}}  {}", position(*step), who, widths[0], what,
                                  widths[1], where));
    }
    add_last_words(lines);
    const std::string legend = evidence_.program.legend();
    if (!lines.empty() && !legend.empty()) lines.push_back(legend);
    return lines;
  }

 private:
  static std::string gap(ptrdiff_t count) {
    return fmt::format("      ({} step{} not shown)", count, count == 1 ? "" : "s");
  }
  size_t position(const Step& step) const { return &step - evidence_.steps.data() + 1; }
  bool is_stuck() const {
    return evidence_.ending == Ending::deadlock || evidence_.ending == Ending::livelock;
  }

  // A loop that gets nowhere is told once. In a livelock even its writes get nowhere.
  void drop_repeats() {
    std::set<std::tuple<ThreadId, uint32_t, Operation, const void*, uint64_t>> told;
    for (const Step& step : evidence_.steps) {
      const bool changes = writes(step) && (step.found != step.left || step.found == 0);
      const bool is_cycle = evidence_.ending == Ending::livelock;
      if (changes && !is_cycle) told.clear();
      const bool is_new = told.emplace(step.thread, step.site.line(), step.operation, step.address,
                                       is_cycle ? 0 : step.found)
                              .second;
      if (is_new || step.missed != 0) steps_.push_back(&step);
    }
  }

  void add_around(const Step* centre, size_t before, size_t after) {
    const size_t index = std::ranges::lower_bound(steps_, centre) - steps_.begin();
    shown_.insert(centre);
    const size_t end = std::min(steps_.size(), index + after + 1);
    for (size_t each = index - std::min(index, before); each < end; ++each) {
      shown_.insert(steps_[each]);
    }
  }

  void choose_steps() {
    if (steps_.empty()) return;
    if (!is_stuck()) shown_.insert(&evidence_.steps.back());
    add_around(steps_.back(), steps_.size() <= whole_story_max ? whole_story_max : 6, 0);
    std::set<uint32_t> turning_points;  // A store that is missed again and again counts once.
    for (size_t index = steps_.size(); index-- > 0 && turning_points.size() < turning_points_max;) {
      const Step& step = *steps_[index];
      if (step.missed != 0 && turning_points.insert(step.missed).second) {
        add_around(&step, 2, 2);
        add_unseen(step_numbered(evidence_, step.missed));
      }
      if (step.preempted) {
        turning_points.insert(step.number);
        add_around(&step, 2, 1);
        add_meanwhile(index);
      }
    }
    if (evidence_.ending == Ending::race) {
      add_unseen(step_numbered(evidence_, evidence_.race.earlier_step));
    }
    if (is_stuck()) add_last_steps();
    const auto last_weakened =
        std::ranges::find(steps_.rbegin(), steps_.rend(), true, &Step::weakened);
    if (last_weakened != steps_.rend()) shown_.insert(*last_weakened);
    // One step takes no more room than the note that it is left out.
    for (size_t index = 1; index + 1 < evidence_.steps.size(); ++index) {
      const Step* step = &evidence_.steps[index];
      if (shown_.contains(step - 1) && shown_.contains(step + 1)) shown_.insert(step);
    }
  }

  // A step that another thread should have known of, and what its own thread did to tell it.
  void add_unseen(const Step* unseen) {
    if (unseen == nullptr) return;
    add_around(unseen, 0, 4);
    const auto misser = std::ranges::find(steps_, unseen->number, &Step::missed);
    if (misser != steps_.end()) {
      const ptrdiff_t gap = *misser - unseen;
      add_around(*misser, gap <= short_gap_max ? static_cast<size_t>(gap) : 4, 1);
    }
    const auto weakened = std::ranges::find_if(steps_, [&](const Step* step) {
      return step >= unseen && step->thread == unseen->thread && step->weakened;
    });
    if (weakened != steps_.end()) add_around(*weakened, 0, 1);
  }

  // How a preempted thread goes on, and what others did meanwhile to the words that it was using.
  void add_meanwhile(size_t preempted) {
    constexpr size_t resumed_max = 3;
    constexpr size_t interfering_max = 6;
    const ThreadId thread = steps_[preempted]->thread;
    std::set<const void*> used = {steps_[preempted]->address};
    size_t resumed = preempted + 1;
    while (resumed < steps_.size() && steps_[resumed]->thread != thread) ++resumed;
    for (size_t index = resumed; index < std::min(steps_.size(), resumed + resumed_max); ++index) {
      shown_.insert(steps_[index]);
      used.insert(steps_[index]->address);
    }
    size_t added = 0;
    for (size_t index = resumed - 1; index > preempted && added < interfering_max; --index) {
      if (!writes(*steps_[index]) || !used.contains(steps_[index]->address)) continue;
      shown_.insert(steps_[index]);
      ++added;
    }
  }

  void add_last_steps() {
    constexpr size_t each_max = 4;
    std::array<size_t, threads_max> added = {};
    for (size_t index = steps_.size(); index-- > 0;) {
      const ThreadId thread = steps_[index]->thread;
      const bool stuck = (evidence_.scheduler.unfinished() & only(thread)) != 0;
      if (stuck && added[thread]++ < each_max) shown_.insert(steps_[index]);
    }
  }

  std::string action(const Step& step) const {
    std::string text(name_of(step.operation));
    if (step.address != nullptr) text += " " + evidence_.program.name_of(step.address);
    const bool races = evidence_.ending == Ending::race && &step == &evidence_.steps.back();
    return text + value_text(evidence_.program, step, races);
  }

  std::string remark(const Step& step) const {
    std::vector<std::string> remarks;
    if (const Step* missed = step_numbered(evidence_, step.missed)) {
      remarks.push_back(fmt::format(step.operation == Operation::store
                                        ? fmt::runtime("overtaken: step {} overwrites it")
                                        : fmt::runtime("stale: misses step {}"),
                                    position(*missed)));
    }
    const auto misser = std::ranges::find(evidence_.steps, step.number, &Step::missed);
    if (evidence_.model == Model::tso && writes(step) && misser != evidence_.steps.end()) {
      remarks.push_back(fmt::format("buffered: still unseen at step {}", position(*misser)));
    }
    if (evidence_.ending == Ending::race && &step == &evidence_.steps.back()) {
      remarks.push_back(fmt::format(
          "races with step {}", position(*step_numbered(evidence_, evidence_.race.earlier_step))));
    }
    if (step.weakened) remarks.emplace_back("weakened");
    if (step.preempted) remarks.emplace_back("then preempted");
    return remarks.empty() ? "" : fmt::format("  <- {}", fmt::join(remarks, "; "));
  }

  void add_last_words(std::vector<std::string>& lines) const {
    if (!is_stuck()) return;
    for (ThreadSet rest = evidence_.scheduler.unfinished(); rest != 0; rest &= rest - 1) {
      const std::string activity = evidence_.program.activity(first_of(rest));
      if (activity.empty()) continue;
      lines.push_back(
          fmt::format("{} {}", evidence_.program.thread_name(first_of(rest)), activity));
    }
  }

  const Evidence& evidence_;
  std::vector<const Step*> steps_;
  std::set<const Step*> shown_;
};

}  // namespace

Violation describe(const Evidence& evidence) {
  if (evidence.ending == Ending::race) return describe_race(evidence);
  if (evidence.ending == Ending::deadlock) return describe_deadlock(evidence);
  const Interleaver& scheduler = evidence.scheduler;
  if (evidence.ending == Ending::livelock) {
    return {"livelock",
            fmt::format("a livelock: {} would run for ever without completing an operation",
                        names_of(evidence.program, scheduler.unfinished() & ~scheduler.asleep()))};
  }
  return {"crash",
          evidence.program.thread_name(scheduler.current()) + " crashed after its last step"};
}

std::vector<std::string> tell_story(const Evidence& evidence) { return Story(evidence).lines(); }

}  // namespace shmlab::checker
