#include "shm/core/histogram.hpp"

namespace shmlab {

double Histogram::middle_of(size_t bucket) {
  const size_t shift = std::max<size_t>(bucket >> fine_bits, 1) - 1;
  const uint64_t lowest = (bucket - (shift << fine_bits)) << shift;
  return static_cast<double>(lowest) + static_cast<double>((uint64_t{1} << shift) - 1) / 2;
}

void Histogram::merge(const Histogram& other) {
  if (other.samples_.get() == 0) return;
  samples_.add(other.samples_.get());
  sum_.add(other.sum_.get());
  max_.set(std::max(max_.get(), other.max_.get()));
  for (size_t bucket = 0; bucket <= bucket_of(other.max_.get()); ++bucket) {
    weights_[bucket].add(other.weights_[bucket].get());
  }
}

Percentiles Histogram::percentiles() const {
  constexpr double samples_beyond_min = 5;
  const auto samples = static_cast<double>(samples_.get());
  if (samples == 0) return {};
  const auto max = static_cast<double>(max_.get());
  double total = 0;
  for (const auto& weight : weights_) total += static_cast<double>(weight.get());

  const auto at = [&](double share) -> std::optional<double> {
    if (samples * (1 - share) < samples_beyond_min - 1e-6) return {};
    double below = 0;
    for (size_t bucket = 0; bucket < bucket_count; ++bucket) {
      below += static_cast<double>(weights_[bucket].get());
      if (below >= share * total) return std::min(middle_of(bucket), max);
    }
    return max;
  };
  Percentiles found = {at(0.5), at(0.99), at(0.999)};
  const bool saw_all = samples == total;
  if (saw_all || found.p999) found.max = max;
  if (saw_all || found.p50) found.mean = static_cast<double>(sum_.get()) / total;
  return found;
}

}  // namespace shmlab
