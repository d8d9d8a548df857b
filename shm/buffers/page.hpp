// How pages and buffers are named, and the bits of a buffer's state word.
#pragma once

#include <cstdint>

namespace shmlab {

// Runs on one daemon share the pool, so each workload has relations of its own.
enum class Relation : uint32_t {
  table = 1,  // The `buffers` workload's.
  accounts,
  accounts_index,
  tellers,
  tellers_index,
  branches,
  branches_index,
  history,
  first_input,               // From here on, the pages of traces and preload files.
  first_hints = 0xffff0000,  // From here on, a table for each run of `hints`.
};

enum class PageTag : uint64_t { none };

constexpr PageTag page_tag(Relation relation, uint32_t block) {
  return PageTag{static_cast<uint64_t>(relation) << 32 | block};
}
constexpr uint32_t block_of(PageTag tag) { return static_cast<uint32_t>(tag); }
constexpr Relation relation_of(PageTag tag) { return Relation(static_cast<uint64_t>(tag) >> 32); }

constexpr uint32_t hash_of(PageTag tag) {
  const uint64_t mixed = static_cast<uint64_t>(tag) * 0x9e3779b97f4a7c15;
  return static_cast<uint32_t>((mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 32);
}

using BufferId = uint32_t;
constexpr BufferId no_buffer = UINT32_MAX;

// A page as it lies in a pool at rest.
struct Resident {
  PageTag tag;
  uint8_t usage_count;
  bool dirty;
};

using BufferState = uint32_t;

// PostgreSQL 18's layout, except that the usage count's unused top bit is lent to hint setters.
namespace buffer_state {
constexpr BufferState one_pin = 1;
constexpr BufferState pins = (1U << 18) - 1;  // For header strategies; others ask pin_count().
constexpr BufferState one_usage = 1U << 18;
constexpr BufferState usage = 7 * one_usage;
constexpr BufferState setting_hints = 1U << 21;
constexpr BufferState locked = 1U << 22;
constexpr BufferState dirty = 1U << 23;
constexpr BufferState valid = 1U << 24;
constexpr BufferState tag_valid = 1U << 25;
constexpr BufferState io_in_progress = 1U << 26;
constexpr BufferState pinned_in_slots = 1U << 27;  // The `distributed` header's.
constexpr BufferState just_dirtied = 1U << 28;
constexpr BufferState pin_count_waiter = 1U << 29;
constexpr BufferState checkpoint_needed = 1U << 30;

// All that a buffer forgets with its page.
constexpr BufferState of_page =
    usage | dirty | valid | tag_valid | just_dirtied | checkpoint_needed;
}  // namespace buffer_state

constexpr uint32_t usage_count_max = 5;
constexpr uint32_t usage_count(BufferState state) {
  return (state & buffer_state::usage) / buffer_state::one_usage;
}

}  // namespace shmlab
