// PostgreSQL's page checksum: 32 independent sums, one for each column of 32-bit words, which a
// vector unit works on side by side. The starting values are ours, so real pages do not verify.
#pragma once

#include "shm/hints/page.hpp"

namespace shmlab {

// Never 0. The page's own checksum field counts as 0. It announces no access: its caller does.
uint16_t page_checksum(const HeapPage& page, uint32_t block);

// What it costs with AVX2 on a page in the cache, for the model.
constexpr Nanoseconds checksum_ns = 160;

// The algorithm. It is here so that the benchmark can compile it without vectors as well.
[[gnu::always_inline]] inline uint16_t compute_checksum(const HeapPage& page, uint32_t block) {
  constexpr size_t columns = 32;
  using Row = std::array<uint32_t, columns>;
  constexpr uint32_t fnv_prime = 16777619;
  constexpr uint32_t golden_ratio = 0x9e3779b9;

  Row sums;
  for (uint32_t column = 0; column < columns; ++column) sums[column] = (column + 1) * golden_ratio;
  const auto mix_in = [&](const void* row) __attribute__((always_inline)) {
    // Unrolled, so that the sums stay in registers.
#pragma GCC unroll 32
    for (size_t column = 0; column < columns; ++column) {
      uint32_t word = 0;
      std::memcpy(&word, static_cast<const std::byte*>(row) + column * sizeof(word), sizeof(word));
      const uint32_t mixed = sums[column] ^ word;
      sums[column] = mixed * fnv_prime ^ mixed >> 17;
    }
  };

  const auto* bytes = reinterpret_cast<const std::byte*>(&page);
  std::array<std::byte, sizeof(Row)> first;
  std::memcpy(first.data(), bytes, sizeof(Row));
  std::memset(&first[offsetof(HeapPage, checksum)], 0, sizeof(page.checksum));
  static constexpr Row zeros = {};
  constexpr size_t rows = HeapPage::bytes / sizeof(Row);
  // Two rows of zeros at the end spread the last words over all bits.
  for (size_t row = 0; row < rows + 2; ++row) {
    const void* words = row < rows ? static_cast<const void*>(bytes + row * sizeof(Row)) : &zeros;
    mix_in(row == 0 ? first.data() : words);
  }

  uint32_t folded = block;
  for (const uint32_t sum : sums) folded ^= sum;
  return static_cast<uint16_t>(folded % 65535 + 1);
}

}  // namespace shmlab
