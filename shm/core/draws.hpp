// A process's random numbers. They are those of Random, except that the checker's complete search
// is told of each draw, so that it can try every outcome or say that it did not.
#pragma once

#include "shm/core/random.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

class Draws {
 public:
  // Lengths of time mean nothing to the checker, so it need not cover the wide draws of `delays`.
  enum class Purpose : uint8_t { work, delays };

  Draws(uint64_t seed, Purpose purpose)
      : random_(seed, static_cast<uint64_t>(purpose)), purpose_(purpose) {}

  bool draw(Chance chance) {
    const bool outcome = random_.draw(chance);
    return chance.never() || chance.always() ? outcome : cpu::drawn(outcome ? 1 : 0, 2) != 0;
  }
  template <typename Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(
        cpu::drawn(static_cast<uint64_t>(random_.below(limit)), static_cast<uint64_t>(limit)));
  }
  uint64_t next() { return wide().next(); }
  double unit() { return wide().unit(); }
  operator Random&() { return wide(); }

 private:
  Random& wide() {
    if (purpose_ == Purpose::work) cpu::drawn(0, UINT64_MAX);
    return random_;
  }

  Random random_;
  Purpose purpose_;
};

}  // namespace shmlab
