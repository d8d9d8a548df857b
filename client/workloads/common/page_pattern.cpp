// Zipf's law is drawn by Hörmann and Derflinger's rejection-inversion (1996), which needs no table:
// invert the area under the continuous curve, round to a rank, and reject the slivers by which the
// curve's area around that rank exceeds its weight.
#include "client/workloads/common/page_pattern.hpp"

#include <algorithm>
#include <cmath>

#include "config/settings/resolve.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {

PagePattern::PagePattern(const Settings& settings, uint64_t count, uint32_t index,
                         uint32_t scan_count)
    : kind_(settings[setting::pattern]),
      count_(count),
      position_(count * index / scan_count),
      skew_(settings[setting::skew]) {
  if (kind_ != Pattern::zipf) return;
  area_first_ = area_up_to(1.5) - 1;
  area_last_ = area_up_to(static_cast<double>(count) + 0.5);
  sure_distance_ = 2 - rank_at(area_up_to(2.5) - weight(2));
}

uint64_t PagePattern::draw_zipf(Random& random) const {
  while (true) {
    const double area = area_first_ + random.unit() * (area_last_ - area_first_);
    const double exact = rank_at(area);
    const double rank = std::clamp(std::floor(exact + 0.5), 1.0, static_cast<double>(count_));
    if (rank - exact <= sure_distance_ || area >= area_up_to(rank + 0.5) - weight(rank)) {
      return static_cast<uint64_t>(rank) - 1;
    }
  }
}

double PagePattern::weight(double rank) const { return std::pow(rank, -skew_); }

// expm1 and log1p keep these two exact as the skew nears 1.
double PagePattern::area_up_to(double rank) const {
  const double power = 1 - skew_;
  return power == 0 ? std::log(rank) : std::expm1(power * std::log(rank)) / power;
}

double PagePattern::rank_at(double area) const {
  const double power = 1 - skew_;
  return std::exp(power == 0 ? area : std::log1p(std::max(power * area, -1.0)) / power);
}

static void pattern_defaults(Draft& draft) {
  if (draft.given(setting::skew)) {
    draft.suggest(setting::pattern, "zipf");
  } else if (draft.settings()[setting::pattern] != Pattern::zipf) {
    draft.drop(setting::skew, "");
  }
}

const Module page_pattern_module = {.title = pool_title,
                                    .settings = {&setting::pattern, &setting::skew},
                                    .defaults = pattern_defaults};

}  // namespace shmlab
