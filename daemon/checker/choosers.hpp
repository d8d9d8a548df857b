// The three ways to decide a schedule: at random, in turn, or as before.
#pragma once

#include "daemon/checker/decisions.hpp"
#include "shm/core/random.hpp"

namespace shmlab::checker {

ThreadId any_of(ThreadSet threads, Random& random);

// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010): the
// thread of highest priority runs, and at a few random steps its priority drops. Half of the
// schedules draw those steps evenly over source lines instead, so that rare paths get their share.
//
// Priorities let one thread run far, so few are ever under way at once. A third of the schedules
// therefore jostle instead: threads take short turns at random, and stall, mostly at rare lines.
class PctChooser final : public Chooser {
 public:
  void begin(uint64_t seed, size_t thread_count);
  ThreadId pick(const Turn& turn) override;
  uint32_t answer(const Point& point, Question question, uint32_t count) override;

 private:
  uint64_t count_turn(Site site);
  bool drops_at(Site site);
  ThreadId jostle(const Turn& turn);

  Random random_{0};
  std::array<int64_t, threads_max + 1> priorities_ = {};
  int64_t lowest_ = 0;
  std::array<Chance, 4> departure_chances_;  // By Question.
  ThreadSet last_candidates_ = 0;
  bool by_line_ = false;
  uint64_t drop_weight_ = 0;

  bool jostles_ = false;
  Chance switch_chance_;
  uint64_t stalls_per_line_ = 0;                          // In sixteenths.
  std::array<uint64_t, threads_max> stalled_until_ = {};  // A count of turns.

  // Over all schedules so far.
  uint64_t schedules_ = 0;
  uint64_t turns_ = 0;
  uint32_t lines_seen_ = 0;
  std::array<uint64_t, 2048> turns_by_line_ = {};
};

// Walks, depth first, through every schedule with at most `bound` preemptions (Musuvathi and
// Qadeer, 2007). Any other departure counts as one, except the choice of who follows a thread that
// cannot go on.
class ExhaustiveChooser final : public Chooser {
 public:
  explicit ExhaustiveChooser(uint32_t bound) : bound_(bound) {}

  bool advance();  // To the next schedule; false if there is none.
  ThreadId pick(const Turn& turn) override;
  uint32_t answer(const Point& point, Question question, uint32_t count) override;

 private:
  struct Branch {
    uint32_t taken;
    uint32_t count;
  };

  uint32_t branch(uint32_t count, bool is_free);

  uint32_t bound_;
  uint32_t spent_ = 0;
  size_t depth_ = 0;
  std::vector<Branch> path_;
};

// Makes the listed departures, where they are possible, and no others.
class ReplayChooser final : public Chooser {
 public:
  explicit ReplayChooser(std::vector<Departure> departures);

  ThreadId pick(const Turn& turn) override;
  uint32_t answer(const Point& point, Question question, uint32_t count) override;

 private:
  uint32_t listed_or(Point point, uint32_t usual) const;

  std::vector<Departure> departures_;
};

}  // namespace shmlab::checker
