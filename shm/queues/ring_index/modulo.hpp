// PostgreSQL's way. The ring's size is known only at run time, so this is a real division.
#pragma once

#include "shm/cpu/cpu.hpp"

namespace shmlab {

struct ModuloRingIndex {
  // Between the 3 ns or so of recent cores and the 10 ns and more of Xeons before Ice Lake.
  static constexpr Nanoseconds division_ns = 5;

  static size_t offset(uint64_t position, size_t ring_bytes) {
    cpu::account(division_ns);
    return position % ring_bytes;
  }
};

}  // namespace shmlab
