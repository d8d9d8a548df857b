#include "daemon/checker/choosers.hpp"

#include "daemon/checker/footprint.hpp"

namespace shmlab::checker {
namespace {

constexpr int64_t priority_range = int64_t{1} << 30;

template <typename T, size_t count>
T one_of(Random& random, const std::array<T, count>& values) {
  return values[random.below(count)];
}

}  // namespace

ThreadId any_of(ThreadSet threads, Random& random) {
  for (int skips = random.below(std::popcount(threads)); skips > 0; --skips) threads &= threads - 1;
  return first_of(threads);
}

// No one mixture suits every bug, so each schedule draws its own.
void PctChooser::begin(uint64_t seed, size_t thread_count) {
  static constexpr std::array<uint64_t, 8> drop_counts = {1, 1, 2, 2, 3, 4, 8, 24};
  static constexpr std::array<double, 4> stale_percents = {3, 15, 50, 85};
  static constexpr std::array<double, 4> give_up_percents = {0, 10, 50, 90};
  static constexpr std::array<double, 4> rare_percents = {0, 0, 0, 10};
  static constexpr std::array<double, 3> switch_percents = {10, 30, 70};
  static constexpr std::array<uint64_t, 3> stall_sixteenths = {2, 6, 16};

  random_ = Random(seed, 1);
  for (size_t thread = 0; thread < thread_count; ++thread) {
    priorities_[thread] = priority_range + random_.below(priority_range);
  }
  lowest_ = 0;
  last_candidates_ = 0;
  departure_chances_ = {Chance::percent(one_of(random_, stale_percents)),
                        Chance::percent(one_of(random_, give_up_percents)),
                        Chance::percent(one_of(random_, rare_percents)),
                        Chance::percent(one_of(random_, rare_percents))};
  jostles_ = random_.below(3) == 0;
  switch_chance_ = Chance::percent(one_of(random_, switch_percents));
  stalls_per_line_ = one_of(random_, stall_sixteenths);
  stalled_until_ = {};
  by_line_ = random_.below(2) == 0;
  drop_weight_ = one_of(random_, drop_counts) * ++schedules_;
}

// Gives the number of turns at this line so far.
inline uint64_t PctChooser::count_turn(Site site) {
  // The column stands in for the file, whose name's address differs from run to run.
  const auto salt = static_cast<uint32_t>(site.column() * 131);
  uint64_t& line_turns = turns_by_line_[(site.line() * 7 + salt) % turns_by_line_.size()];
  lines_seen_ += line_turns++ == 0 ? 1 : 0;
  ++turns_;
  return line_turns;
}

// The chances are such that a schedule of average length has its number of drops.
inline bool PctChooser::drops_at(Site site) {
  const uint64_t line_turns = count_turn(site);
  const uint64_t odds = by_line_ ? line_turns * lines_seen_ : turns_;
  // At least 2 to 1, or a rare line could never be passed without a drop.
  return random_.below(std::max(odds, 2 * drop_weight_)) < drop_weight_;
}

ThreadId PctChooser::jostle(const Turn& turn) {
  constexpr uint32_t stall_doublings_max = 7;
  if (turn.could_go_on()) {
    const uint64_t weight = stalls_per_line_ * schedules_;
    if (random_.below(std::max(16 * count_turn(turn.site), 2 * weight)) < weight) {
      stalled_until_[turn.usual] =
          turns_ + random_.below(uint64_t{8} << random_.below(stall_doublings_max));
    } else if (!random_.draw(switch_chance_)) {
      return turn.usual;
    }
  }
  ThreadSet free = 0;
  ThreadId soonest = turn.usual;
  for (ThreadSet rest = turn.candidates; rest != 0; rest &= rest - 1) {
    const ThreadId thread = first_of(rest);
    if (stalled_until_[thread] <= turns_) free |= only(thread);
    if (stalled_until_[thread] < stalled_until_[soonest]) soonest = thread;
  }
  return free == 0 ? soonest : any_of(free, random_);
}

ThreadId PctChooser::pick(const Turn& turn) {
  if (jostles_) return jostle(turn);
  if (turn.must_yield) {
    priorities_[turn.point.thread] = --lowest_;
  } else if (turn.could_go_on() && drops_at(turn.site)) {
    int64_t& priority = priorities_[turn.point.thread];
    priority = priority >= priority_range ? random_.below(priority_range) : --lowest_;
  } else if (turn.candidates == last_candidates_ && turn.could_go_on()) {
    return turn.usual;
  }
  last_candidates_ = turn.candidates;
  ThreadId best = turn.usual;
  for (ThreadSet rest = turn.candidates; rest != 0; rest &= rest - 1) {
    best = priorities_[first_of(rest)] > priorities_[best] ? first_of(rest) : best;
  }
  return best;
}

uint32_t PctChooser::answer(const Point& /*point*/, Question question, uint32_t count) {
  if (!random_.draw(departure_chances_[static_cast<size_t>(question)])) return 0;
  return 1 + random_.below(count - 1);
}

bool ExhaustiveChooser::advance() {
  while (!path_.empty() && ++path_.back().taken == path_.back().count) path_.pop_back();
  depth_ = 0;
  spent_ = 0;
  return !path_.empty();
}

uint32_t ExhaustiveChooser::branch(uint32_t count, bool is_free) {
  if (!is_free && spent_ == bound_) return 0;
  if (depth_ == path_.size()) path_.push_back({0, count});
  const uint32_t taken = path_[depth_++].taken;
  if (!is_free && taken != 0) ++spent_;
  return taken;
}

ThreadId ExhaustiveChooser::pick(const Turn& turn) {
  const auto count = static_cast<uint32_t>(std::popcount(turn.candidates));
  ThreadId picked = turn.usual;
  for (uint32_t skips = branch(count, !turn.could_go_on()); skips > 0; --skips) {
    picked = next_of(turn.candidates, picked);
  }
  return picked;
}

uint32_t ExhaustiveChooser::answer(const Point& /*point*/, Question /*question*/, uint32_t count) {
  return branch(count, false);
}

ReplayChooser::ReplayChooser(std::vector<Departure> departures)
    : departures_(std::move(departures)) {
  std::ranges::sort(departures_, {}, &Departure::point);
}

uint32_t ReplayChooser::listed_or(Point point, uint32_t usual) const {
  const auto found = std::ranges::lower_bound(departures_, point, {}, &Departure::point);
  return found != departures_.end() && found->point == point ? found->answer : usual;
}

ThreadId ReplayChooser::pick(const Turn& turn) {
  const uint32_t listed = listed_or(turn.point, turn.usual);
  const bool possible = listed < agents_max && (turn.candidates >> listed & 1) != 0;
  return possible ? static_cast<ThreadId>(listed) : turn.usual;
}

uint32_t ReplayChooser::answer(const Point& point, Question /*question*/, uint32_t count) {
  return std::min(listed_or(point, 0), count - 1);
}

}  // namespace shmlab::checker
