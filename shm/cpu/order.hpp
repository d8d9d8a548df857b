// Vocabulary that the interface shares with both of its implementations.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "config/base/units.hpp"

namespace shmlab::cpu {

using Order = std::memory_order;
constexpr Order relaxed = std::memory_order_relaxed;
constexpr Order acquire = std::memory_order_acquire;
constexpr Order release = std::memory_order_release;
constexpr Order acq_rel = std::memory_order_acq_rel;
constexpr Order seq_cst = std::memory_order_seq_cst;

enum class Update : uint8_t { exchange, add, bit_or, bit_and };

enum class Access : uint8_t {
  read,
  write,
  racy_read,  // Races with writers on purpose, as a device reading a page does.
};

enum class WaitResult : uint8_t { woken, timed_out };

constexpr size_t line_bytes = 64;
constexpr size_t apart_bytes = 128;  // Two lines, because some CPUs prefetch them in pairs.
constexpr Nanoseconds forever = INT64_MAX;
constexpr uint32_t everyone = INT32_MAX;

}  // namespace shmlab::cpu
