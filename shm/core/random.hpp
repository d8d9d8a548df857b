// Seeded random numbers that cost about a nanosecond: Wang Yi's wyrand generator.
#pragma once

#include <cstdint>

namespace shmlab {

// A probability, scaled once so that each draw is one comparison.
class Chance {
 public:
  Chance() = default;
  static Chance percent(double share) {
    return Chance(static_cast<uint64_t>(share / 100 * 0x1p32));
  }

  bool never() const { return threshold_ == 0; }
  bool always() const { return threshold_ >> 32 != 0; }
  bool holds_for(uint32_t draw) const { return draw < threshold_; }

 private:
  explicit Chance(uint64_t threshold) : threshold_(threshold) {}
  uint64_t threshold_ = 0;
};

class Random {
 public:
  // Different streams of one seed are unrelated.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(seed) {
    state_ = next() ^ stream;
    state_ = next();
  }

  uint64_t next() {
    state_ += 0xa0761d6478bd642f;
    const Wide product = Wide{state_} * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  }
  // From 0 up to, but not including, `limit`.
  template <typename Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(Wide{next()} * static_cast<uint64_t>(limit) >> 64);
  }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool draw(Chance chance) { return chance.holds_for(static_cast<uint32_t>(next())); }

 private:
  using Wide = __uint128_t;
  uint64_t state_;
};

}  // namespace shmlab
