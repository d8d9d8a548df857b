// Estimates and their 95% intervals. docs/results.md says which is used when.
#pragma once

#include <optional>
#include <vector>

namespace shmlab {

struct Estimate {
  double value = 0;
  std::optional<double> low = {};  // Both are unset when nothing says how far off it may be.
  std::optional<double> high = {};
};

double median(std::vector<double> samples);       // 0 for none.
double mean(const std::vector<double>& samples);  // Likewise.
double jain_index(const std::vector<double>& shares);

// Both are for independent trials.
Estimate estimate_of_median(std::vector<double> samples);
Estimate estimate_of_mean(const std::vector<double>& samples);
double margin_of_mean(const std::vector<double>& samples);  // Of two or more.

// ours / theirs, where trial i of each ran side by side. All must be above zero.
Estimate paired_ratio(const std::vector<double>& ours, const std::vector<double>& theirs);
// The same for estimates made apart.
Estimate unpaired_ratio(const Estimate& ours, const Estimate& theirs);

// +1 or -1 if a ratio is clearly above or below 1: outside its interval, and by 2% or more.
int clear_sign(const Estimate& ratio);

}  // namespace shmlab
