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

  std::vector<double> rates() const {
    std::vector<double> rates;
    for (size_t batch = 0; batch < count(); ++batch) {
      rates.push_back(static_cast<double>(totals_[batch + 1] - totals_[batch]) * second /
                      static_cast<double>(length_));
    }
    return rates;
  }

  // As a share of the mean: two standard errors, or half the drift between the window's halves.
  double uncertainty() const {
    if (count() < 2 || totals_.back() == totals_.front()) return INFINITY;
    const std::vector<double> all = rates();
    const auto mean_of = [](auto begin, auto end) {
      return std::accumulate(begin, end, 0.0) / static_cast<double>(end - begin);
    };
    const double mean = mean_of(all.begin(), all.end());
    double squares = 0;
    for (const double rate : all) squares += (rate - mean) * (rate - mean);
    const auto n = static_cast<double>(all.size());
    const auto middle = all.begin() + std::ssize(all) / 2;
    const double drift = std::abs(mean_of(all.begin(), middle) - mean_of(middle, all.end()));
    return std::max(2 * std::sqrt(squares / (n - 1) / n), drift / 2) / mean;
  }

 private:
  Nanoseconds start_;
  Nanoseconds length_;
  std::vector<uint64_t> totals_;  // At the start, and at the end of each batch.
};

}  // namespace shmlab::sim
