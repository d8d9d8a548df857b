// Everything that may differ between two schedules is a decision, and each has a usual answer: the
// running thread goes on, a load sees the newest store, a spinner waits. A schedule is thus its
// seed and a list of departures from the usual, which is what gets shrunk and replayed.
#pragma once

#include <vector>

#include "daemon/checker/step.hpp"

namespace shmlab::checker {

// Counted within its thread, so that it keeps its meaning when other decisions change.
struct Point {
  ThreadId thread;
  uint32_t step;
  uint32_t ordinal;  // Within the step.

  auto operator<=>(const Point&) const = default;
};

struct Departure {
  Point point;
  uint32_t answer;
};

struct Schedule {
  uint64_t seed = 0;
  std::vector<Departure> departures = {};
  Weakening weakening = {};
  Stepping stepping = Stepping::free;
};

// Who runs next? There are at least two candidates, unless the thread must yield.
struct Turn {
  const Point& point;
  ThreadSet candidates;
  ThreadId usual;
  bool must_yield;  // The thread has had its share, and is no candidate.
  Site site;

  bool could_go_on() const { return usual == point.thread; }
};

enum class Question : uint8_t {
  staleness,     // How far from sequential consistency is this access?
  give_up,       // Does a bounded spin run out, or a nap end, before anybody else moves?
  keep_polling,  // Does a loop of pauses go on although nothing changes?
  wake_early,    // Does a futex wait return without being woken?
  draw,          // What does a random draw give? Only a complete search asks.
};

class Chooser {
 public:
  virtual ~Chooser() = default;
  virtual ThreadId pick(const Turn& turn) = 0;
  virtual ThreadId pick_sleeper(const Turn& turn) { return pick(turn); }  // For a futex to wake.
  // Below `count`, which is at least 2. The usual answer is 0.
  virtual uint32_t answer(const Point& point, Question question, uint32_t count) = 0;
};

// Puts a schedule's decisions to a chooser, and notes the departures.
class Decisions {
 public:
  void reset(Chooser& chooser) {
    chooser_ = &chooser;
    departures_.clear();
  }

  ThreadId pick(Point& point, ThreadSet candidates, bool must_yield, Site site) {
    const bool goes_on = (candidates & only(point.thread)) != 0;
    const ThreadId usual = goes_on ? point.thread : next_of(candidates, point.thread);
    const ThreadId picked = chooser_->pick({point, candidates, usual, must_yield, site});
    note(point, picked, usual);
    return picked;
  }

  ThreadId pick_sleeper(Point& point, ThreadSet sleepers) {
    const ThreadId usual = next_of(sleepers, point.thread);
    const ThreadId picked = chooser_->pick_sleeper({point, sleepers, usual, false, {}});
    note(point, picked, usual);
    return picked;
  }

  uint32_t answer(Point& point, Question question, uint32_t count) {
    const uint32_t given = chooser_->answer(point, question, count);
    note(point, given, 0);
    return given;
  }

  const std::vector<Departure>& departures() const { return departures_; }

 private:
  void note(Point& point, uint32_t given, uint32_t usual) {
    if (given != usual) add_departure(point, given);
    ++point.ordinal;
  }

  [[gnu::noinline]] void add_departure(const Point& point, uint32_t given) {
    Departure& departure = departures_.emplace_back();
    departure.point = point;
    departure.answer = given;
  }

  Chooser* chooser_ = nullptr;
  std::vector<Departure> departures_;
};

}  // namespace shmlab::checker
