// The values of `bgwriter`. The processes themselves are in client/workloads/pool/.
#pragma once

namespace shmlab {

struct NoBgwriter {
  static constexpr bool has_writers = false;
  static constexpr bool has_reclaimer = false;
};

struct PlainBgwriter {
  static constexpr bool has_writers = true;
  static constexpr bool has_reclaimer = false;
};

struct BgwriterWithReclaimer {
  static constexpr bool has_writers = true;
  static constexpr bool has_reclaimer = true;
};

}  // namespace shmlab
