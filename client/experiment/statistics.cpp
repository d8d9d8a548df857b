#include "client/experiment/statistics.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace shmlab {
namespace {

double t_975(size_t degrees) {
  // Boost's last digit depends on the CPU, and a prediction's interval must not.
  static constexpr std::array tabulated = {
      12.706204736174694, 4.302652729749462,  3.182446305283708,  2.7764451051977934,
      2.5705818356363146, 2.4469118511449786, 2.364624251592784,  2.306004135204166,
      2.262157162798205,  2.228138851986274,  2.200985160091639,  2.1788128296672284,
      2.160368656462792,  2.144786687917804,  2.1314495455597755, 2.1199052992212546,
      2.1098155778333156, 2.1009220402410382, 2.0930240544083087, 2.085963447265864,
      2.0796138447276795, 2.0738730679040254, 2.0686576104190486, 2.0638985616280245,
      2.0595385527532972, 2.0555294386428735, 2.0518305164802864, 2.0484071417952454,
      2.045229642132704,  2.0422724563012378};
  if (degrees <= tabulated.size()) return tabulated.at(degrees - 1);
  using Plain = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const boost::math::students_t_distribution<double, Plain> student(static_cast<double>(degrees));
  return boost::math::quantile(student, 0.975);
}

double standard_error(const std::vector<double>& samples) {
  const double centre = mean(samples);
  const auto count = static_cast<double>(samples.size());
  double squares = 0;
  for (const double sample : samples) squares += (sample - centre) * (sample - centre);
  return std::sqrt(squares / (count - 1) / count);
}

// How many samples may be cut from each end while the rest still span the median 95 times in 100.
size_t spare_ranks(size_t count) {
  double term = std::pow(0.5, count);  // The binomial chance of `below` samples below the median.
  double tail = term;
  size_t below = 0;
  for (; tail <= 0.025; tail += term) {
    term *= static_cast<double>(count - below) / static_cast<double>(below + 1);
    ++below;
  }
  return below - 1;
}

Estimate with_margin(double centre, const std::vector<double>& samples) {
  if (samples.size() < 2) return {centre};
  const double margin = margin_of_mean(samples);
  return {centre, std::max(centre - margin, 0.0), centre + margin};
}

}  // namespace

// Equal samples give that very value, which a plain sum would not.
double mean(const std::vector<double>& samples) {
  if (samples.empty()) return 0;
  double excess = 0;
  for (const double sample : samples) excess += sample - samples.front();
  return samples.front() + excess / static_cast<double>(samples.size());
}

double median(std::vector<double> samples) {
  if (samples.empty()) return 0;
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

double jain_index(const std::vector<double>& shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  const double squares = std::inner_product(shares.begin(), shares.end(), shares.begin(), 0.0);
  return squares == 0 ? 1 : std::min(1.0, sum * sum / squares / static_cast<double>(shares.size()));
}

Estimate estimate_of_median(std::vector<double> samples) {
  constexpr size_t ranked_min = 6;  // Fewer samples miss the median too often even end to end.
  constexpr size_t ranked_max = 1000;
  std::ranges::sort(samples);
  const size_t count = samples.size();
  if (count < ranked_min || count > ranked_max) {
    return with_margin(median(samples), samples);
  }
  const size_t cut = spare_ranks(count);
  return {median(samples), samples[cut], samples[count - 1 - cut]};
}

Estimate estimate_of_mean(const std::vector<double>& samples) {
  return with_margin(mean(samples), samples);
}

double margin_of_mean(const std::vector<double>& samples) {
  return t_975(samples.size() - 1) * standard_error(samples);
}

// Tukey and McLaughlin's interval for a trimmed mean, on the logarithms. Trimming a fifth from each
// end keeps one trial that met a hiccup from hiding a real difference.
Estimate paired_ratio(const std::vector<double>& ours, const std::vector<double>& theirs) {
  const size_t count = std::min(ours.size(), theirs.size());
  std::vector<double> logs;
  for (size_t i = 0; i < count; ++i) logs.push_back(std::log(ours[i] / theirs[i]));
  if (count < 2) return {std::exp(logs.at(0))};
  std::ranges::sort(logs);
  const size_t cut = count < 7 ? 0 : count / 5;
  const std::vector<double> kept(logs.begin() + cut, logs.end() - cut);
  for (double& each : logs) each = std::clamp(each, kept.front(), kept.back());
  const auto all = static_cast<double>(count);
  const auto left = static_cast<double>(kept.size());
  const double error = standard_error(logs) * std::sqrt(all * (all - 1) / (left * (left - 1)));
  const double margin = t_975(kept.size() - 1) * error;
  const double centre = mean(kept);
  return {std::exp(centre), std::exp(centre - margin), std::exp(centre + margin)};
}

// Each side's distances to its own limits are added in squares (Zou and Donner's method).
Estimate unpaired_ratio(const Estimate& ours, const Estimate& theirs) {
  const double ratio = ours.value / theirs.value;
  if (!ours.low || !ours.high || !theirs.low || !theirs.high) return {ratio};
  const auto reach = [](double limit, double value) {
    constexpr double widest = 1e6;  // Keeps a limit of zero finite.
    return std::log(std::clamp(limit / value, 1 / widest, widest));
  };
  const double down = std::hypot(reach(*ours.low, ours.value), reach(*theirs.high, theirs.value));
  const double up = std::hypot(reach(*ours.high, ours.value), reach(*theirs.low, theirs.value));
  return {ratio, ratio * std::exp(-down), ratio * std::exp(up)};
}

int clear_sign(const Estimate& ratio) {
  constexpr double least_difference = 0.02;
  if (!ratio.low || !ratio.high || std::abs(ratio.value - 1) < least_difference) return 0;
  if (*ratio.low > 1) return 1;
  return *ratio.high < 1 ? -1 : 0;
}

}  // namespace shmlab
