#include "tests/bench/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tests/support/catch.hpp"

namespace shmlab::bench {
namespace {

std::string rounded(double value) {
  return std::abs(value) >= 100 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

void print_row(std::string_view what, const Figure& figure, std::string_view unit,
               std::string_view verdict) {
  const std::string interval =
      figure.low == figure.high
          ? ""
          : fmt::format("[{}, {}]", rounded(figure.low), rounded(figure.high));
  fmt::print("{:<62} {:>8} {:<6} {:<16} {}\n", what, rounded(figure.median), unit, interval,
             verdict);
  std::fflush(stdout);
}

void judge(std::string_view what, const Figure& figure, std::string_view unit,
           const std::string& target, bool met) {
  print_row(what, figure, unit, fmt::format("target {}: {}", target, met ? "met" : "MISSED"));
  CAPTURE(what);
  CHECK(met);
}

}  // namespace

// The interval is from order statistics, so it assumes no distribution.
Figure::Figure(std::vector<double> samples) {
  std::ranges::sort(samples);
  const size_t count = samples.size();
  const double half = static_cast<double>(count) / 2;
  const auto rank = static_cast<size_t>(std::max(0.0, half - 0.5 - 1.39 * std::sqrt(half)));
  median = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
  low = samples[rank];
  high = samples[count - 1 - rank];
}

void at_least(std::string_view what, const Figure& figure, double target, std::string_view unit) {
  judge(what, figure, unit, fmt::format(">= {}", target), figure.median >= target);
}

void at_most(std::string_view what, const Figure& figure, double target, std::string_view unit) {
  judge(what, figure, unit, fmt::format("<= {}", target), figure.median <= target);
}

void show(std::string_view what, const Figure& figure, std::string_view unit) {
  print_row(what, figure, unit, "");
}

Figure repeated(int rounds, const std::function<double()>& measure) {
  std::vector<double> samples(static_cast<size_t>(rounds));
  std::ranges::generate(samples, measure);
  return samples;
}

Figure ratio(int rounds, const std::function<double()>& ours,
             const std::function<double()>& theirs) {
  bool ours_first = false;
  return repeated(rounds, [&] {
    ours_first = !ours_first;
    const double first = ours_first ? ours() : theirs();
    const double second = ours_first ? theirs() : ours();
    return ours_first ? first / second : second / first;
  });
}

}  // namespace shmlab::bench
