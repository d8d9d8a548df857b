#include "client/traces/page_numbers.hpp"

#include <algorithm>
#include <array>

#include "client/native/host_files.hpp"
#include "config/units.hpp"

namespace shmlab {
namespace {

constexpr size_t stretch_keys = 512;   // Their slots' positions fit the first-level cache.
constexpr size_t prefetch_ahead = 24;  // About as many misses as a core can have under way.

// Positions come from the top bits, so that a table and its double hold keys in the same order.
size_t home_of(uint64_t low, unsigned capacity_bits) {
  constexpr uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  const uint64_t product = low * golden_ratio;
  return (product ^ (product >> 32)) * golden_ratio >> (64 - capacity_bits);
}

Mapping new_table(size_t bytes) {
  Mapping table = Mapping::anonymous(bytes);
  madvise(table.bytes().data(), bytes, MADV_HUGEPAGE);
  return table;
}

}  // namespace

PageNumbers::PageNumbers() : table_(new_table(capacity() * sizeof(Slot))) {}

// Three fifths full at most: just after doubling, that is 54 bytes a page.
size_t PageNumbers::room() const { return capacity() * 3 / 5 - count_; }

void PageNumbers::assign(std::span<const PageKey> keys, uint32_t* numbers) {
  for (size_t done = 0; done < keys.size(); done += stretch_keys) {
    if (room() < stretch_keys) grow();
    assign_within_room(keys.subspan(done, std::min(stretch_keys, keys.size() - done)),
                       numbers + done);
  }
}

void PageNumbers::assign_within_room(std::span<const PageKey> keys, uint32_t* numbers) {
  Slot* const table = slots();
  const size_t mask = capacity() - 1;
  std::array<size_t, stretch_keys + prefetch_ahead> homes;
  for (size_t i = 0; i < keys.size(); ++i) homes[i] = home_of(keys[i].low, capacity_bits_);
  std::fill_n(homes.begin() + keys.size(), prefetch_ahead, 0);
  for (size_t i = 0; i < prefetch_ahead; ++i) __builtin_prefetch(table + homes[i]);

  auto count = static_cast<uint32_t>(count_);
  for (size_t i = 0; i < keys.size(); ++i) {
    __builtin_prefetch(table + homes[i + prefetch_ahead]);
    const PageKey key = keys[i];
    for (size_t position = homes[i];; position = (position + 1) & mask) {
      Slot& slot = table[position];
      if (slot.number_plus_one == 0) {
        slot = {key.low, key.high, ++count};
      } else if (slot.low != key.low || slot.high != key.high) {
        continue;
      }
      numbers[i] = slot.number_plus_one - 1;
      break;
    }
  }
  count_ = count;
}

// The new table fills from its start as the old one is given back, so the two never add up.
void PageNumbers::grow() {
  constexpr size_t release_slots = 2 * megabyte / sizeof(Slot);
  const std::span<Slot> old_slots(slots(), capacity());
  if (old_slots.size_bytes() >= 64 * megabyte) {
    require_memory(old_slots.size_bytes(), "the trace's distinct pages need another");
  }
  ++capacity_bits_;
  const Mapping old_table = std::exchange(table_, new_table(capacity() * sizeof(Slot)));
  Slot* const table = slots();
  const size_t mask = capacity() - 1;
  for (size_t done = 0; done < old_slots.size(); done += release_slots) {
    const auto part = old_slots.subspan(done, std::min(release_slots, old_slots.size()));
    for (const Slot& slot : part) {
      if (slot.number_plus_one == 0) continue;
      size_t position = home_of(slot.low, capacity_bits_);
      while (table[position].number_plus_one != 0) position = (position + 1) & mask;
      table[position] = slot;
    }
    madvise(part.data(), part.size_bytes(), MADV_DONTNEED);
  }
}

}  // namespace shmlab
