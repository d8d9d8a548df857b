// A window's operations in batches of equal time. Neighbours are merged as it grows, so that there
// are always few, and each is as long, and so as independent of the next, as it can be.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "config/base/units.hpp"

namespace shmlab::sim {

class Batches {
 public:
  static constexpr size_t enough = 12;

  Batches(Nanoseconds start, Nanoseconds length, uint64_t ops)
      : start_(start), length_(length), totals_{ops} {}

  size_t count() const { return totals_.size() - 1; }
  Nanoseconds next_end() const { return start_ + static_cast<Nanoseconds>(count() + 1) * length_; }

  // Call at next_end(), with the operations done so far.
  void add(uint64_t ops) {
    totals_.push_back(ops);
    if (count() < 2 * enough) return;
    for (size_t batch = 1; batch <= enough; ++batch) totals_[batch] = totals_[2 * batch];
    totals_.resize(enough + 1);
    length_ *= 2;
  }

  // Both are shares of the mean rate.
  struct Steadiness {
    double error;  // Two standard errors.
    double drift;  // From the window's first half to its second.
  };

  Steadiness steadiness() const {
    if (count() < 2 || totals_.back() == totals_.front()) return {INFINITY, 0};
    const auto mean_of = [this](size_t from, size_t to) {
      return static_cast<double>(totals_[to] - totals_[from]) / static_cast<double>(to - from);
    };
    // Neighbours' differences show the noise, and little of any drift.
    double squares = 0;
    for (size_t batch = 1; batch < count(); ++batch) {
      squares += std::pow(mean_of(batch, batch + 1) - mean_of(batch - 1, batch), 2);
    }
    const auto n = static_cast<double>(count());
    const double mean = mean_of(0, count());
    return {2 * std::sqrt(squares / (2 * (n - 1)) / n) / mean,
            (mean_of(count() / 2, count()) - mean_of(0, count() / 2)) / mean};
  }

 private:
  Nanoseconds start_;
  Nanoseconds length_;
  std::vector<uint64_t> totals_;  // At the start, and at the end of each batch.
};

}  // namespace shmlab::sim
