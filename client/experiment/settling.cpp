#include "client/experiment/settling.hpp"

#include <fmt/format.h>

#include <cmath>

namespace shmlab {
namespace {

// The next of 1, 2 and 5 times a power of ten.
std::string round_duration(double seconds) {
  for (Nanoseconds power = microsecond;; power *= 10) {
    for (const Nanoseconds time : {power, 2 * power, 5 * power}) {
      if (static_cast<double>(time) >= seconds * second || time >= 10'000 * second)
        return spell_time(time);
    }
  }
}

}  // namespace

// One seed's accident is noise, which the interval shows. What most of them share is not.
std::optional<Unsettled> unsettled_in(const std::vector<const Trial*>& trials) {
  constexpr double drift_max = 0.04;
  constexpr double lengthening = 8;  // Makes what has been seen so far a small part of the window.
  std::vector<Settling> all;
  std::vector<double> drifts;
  double longest = 0;
  for (const Trial* trial : trials) {
    if (!trial->settling) return {};
    all.push_back(*trial->settling);
    drifts.push_back(all.back().drift);
    longest = std::max(longest, trial->seconds);
  }
  const double drift = mean(drifts);
  const double noise = all.size() == 1 ? all.front().drift_error : margin_of_mean(drifts);
  const bool drifts_on = std::abs(drift) > std::max(drift_max, noise);

  std::ranges::sort(all, {}, &Settling::seconds_needed);
  const double needed =
      std::max(2 * all.back().seconds_needed, drifts_on ? lengthening * longest : 0);
  if (const Settling& middle = all[all.size() / 2]; middle.seconds_needed > 0) {
    return Unsettled{"it saw too few " + middle.shortfall, round_duration(needed)};
  }
  if (!drifts_on) return {};
  return Unsettled{fmt::format("its throughput was still {}", drift > 0 ? "rising" : "falling"),
                   round_duration(needed)};
}

}  // namespace shmlab
