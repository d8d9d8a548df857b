// A log-linear histogram with one writer. With 64 buckets to each doubling, a bucket's middle is
// within 0.8% of every value in it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "config/wire/trial.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

class Histogram {
 public:
  // `weight` is the number of events that this sample stands for.
  void record(int64_t value, uint64_t weight = 1) {
    const auto magnitude = static_cast<uint64_t>(std::max<int64_t>(value, 0));
    weights_[bucket_of(magnitude)].add(weight);
    samples_.add(1);
    sum_.add(magnitude * weight);
    if (magnitude > max_.get()) max_.set(magnitude);
  }
  void merge(const Histogram& other);
  // A percentile needs five samples beyond it. Unless every event was seen, the mean needs as many
  // as p50, and the maximum as many as p999.
  Percentiles percentiles() const;

 private:
  static constexpr unsigned fine_bits = 6;
  static constexpr unsigned value_bits = 47;  // Over a day of nanoseconds.
  static constexpr size_t bucket_count = size_t{value_bits - fine_bits + 1} << fine_bits;

  static size_t bucket_of(uint64_t value) {
    const auto shift = static_cast<size_t>(std::bit_width(value >> (fine_bits + 1)));
    return std::min((shift << fine_bits) + (value >> shift), bucket_count - 1);
  }
  static double middle_of(size_t bucket);

  cpu::Observed<uint64_t> samples_;
  cpu::Observed<uint64_t> sum_;
  cpu::Observed<uint64_t> max_;
  std::array<cpu::Observed<uint64_t>, bucket_count> weights_;
};

}  // namespace shmlab
