// Which page, or row, a process asks for next: the `pattern` and `skew` settings.
#pragma once

#include "config/settings/settings.hpp"
#include "shm/core/random.hpp"

namespace shmlab {

enum class Pattern : uint8_t { uniform, zipf, hot, scan };

namespace setting {

inline constexpr ChoiceSetting<Pattern> pattern(
    {.name = "pattern",
     .fallback = "uniform",
     .choices = "uniform zipf hot scan",
     .help =
         "which pages are asked for: any, by Zipf's law, always the same one, or each in turn"});

inline constexpr NumberSetting skew({.name = "skew",
                                     .fallback = "1",
                                     .max = "10",
                                     .help = "exponent of the zipf pattern; 0 is uniform"});

}  // namespace setting

extern const Module page_pattern_module;

class PagePattern {
 public:
  // Gives numbers below `count`. Scans start evenly apart: this is number `index` of `scan_count`.
  PagePattern(const Settings& settings, uint64_t count, uint32_t index = 0,
              uint32_t scan_count = 1);

  uint64_t next(Random& random) {
    switch (kind_) {
      case Pattern::uniform:
        return random.below(count_);
      case Pattern::zipf:
        return draw_zipf(random);
      case Pattern::hot:
        return 0;
      case Pattern::scan:
        break;
    }
    const uint64_t current = position_;
    if (++position_ == count_) position_ = 0;
    return current;
  }

 private:
  uint64_t draw_zipf(Random& random) const;
  double weight(double rank) const;
  double area_up_to(double rank) const;
  double rank_at(double area) const;

  Pattern kind_;
  uint64_t count_;
  uint64_t position_;
  double skew_;
  double area_first_ = 0;
  double area_last_ = 0;
  double sure_distance_ = 0;
};

}  // namespace shmlab
