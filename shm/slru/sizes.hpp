// The `slru` strategies. They differ only in sizes: one lock is a single bank of all the slots.
#pragma once

#include <algorithm>
#include <cstdint>

namespace shmlab {

struct SingleSlru {
  static constexpr bool has_banks = false;
  static uint32_t commit_log_slots(uint32_t pool_pages) {
    return std::clamp(pool_pages / 512, 4U, 128U);
  }
  static uint32_t subtransaction_slots(uint32_t /*pool_pages*/) { return 32; }
};

struct BankedSlru {
  static constexpr bool has_banks = true;
  static constexpr uint32_t bank_slots = 16;
  static uint32_t commit_log_slots(uint32_t pool_pages) {
    return std::clamp(pool_pages / 512 / bank_slots * bank_slots, bank_slots, 1024U);
  }
  static uint32_t subtransaction_slots(uint32_t pool_pages) { return commit_log_slots(pool_pages); }
};

}  // namespace shmlab
