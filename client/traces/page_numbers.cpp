#include "client/traces/page_numbers.hpp"

#include <algorithm>
#include <array>

#include "client/native/host_files.hpp"
#include "config/base/units.hpp"

namespace shmlab {
namespace {

Mapping new_table(size_t bytes) {
  Mapping table = Mapping::anonymous(bytes);
  madvise(table.bytes().data(), bytes, MADV_HUGEPAGE);
  return table;
}

}  // namespace

PageNumbers::PageNumbers()
    : small_table_(new_table(small_keys * sizeof(uint32_t))),
      table_(new_table(capacity() * sizeof(Slot))) {}

inline uint32_t PageNumbers::number_small(uint64_t key) {
  uint32_t& known = small_numbers()[key];
  const uint32_t is_new = known == 0 ? 1 : 0;  // Arithmetic, since a branch would mispredict.
  count_ += is_new;
  return (known += is_new * static_cast<uint32_t>(count_)) - 1;
}

void PageNumbers::number_batch(uint32_t* numbers) {
  const std::span keys = std::span(batch_).first(std::exchange(batch_count_, 0));
  if (std::exchange(all_small_, true)) {
    for (const PageKey& key : keys) *numbers++ = number_small(key.low);
  } else {
    number_any(keys, numbers);
  }
}

// Most keys are in their home slots. A first pass with no branch to mispredict settles those, and
// lists the others for a second.
void PageNumbers::number_any(std::span<const PageKey> keys, uint32_t* numbers) {
  // Three fifths full at most: just after doubling, that is 54 bytes a page.
  if (used_slots_ + keys.size() > capacity() * 3 / 5) grow();
  Slot* const table = slots();

  std::array<uint16_t, batch_keys> unsettled;
  size_t unsettled_count = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    const Slot& slot = table[home_of(keys[i].low)];
    numbers[i] = slot.number_plus_one - 1;
    unsettled[unsettled_count] = static_cast<uint16_t>(i);
    unsettled_count +=
        static_cast<int>(slot.differs_from(keys[i])) | static_cast<int>(slot.number_plus_one == 0);
  }

  const size_t mask = capacity() - 1;
  for (const size_t i : std::span(unsettled).first(unsettled_count)) {
    __builtin_prefetch(
        table + ((home_of(keys[i].low) + 2) & mask));  // A search may run into the next line.
  }
  for (const size_t i : std::span(unsettled).first(unsettled_count)) {
    if (is_small(keys[i])) {
      numbers[i] = number_small(keys[i].low);
      continue;
    }
    size_t position = home_of(keys[i].low);
    while (table[position].number_plus_one != 0 && table[position].differs_from(keys[i])) {
      position = (position + 1) & mask;
    }
    Slot& slot = table[position];
    if (slot.number_plus_one == 0) {
      slot = {keys[i].low, keys[i].high, static_cast<uint32_t>(++count_)};
      ++used_slots_;
    }
    numbers[i] = slot.number_plus_one - 1;
  }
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
      size_t position = home_of(slot.low);
      while (table[position].number_plus_one != 0) position = (position + 1) & mask;
      table[position] = slot;
    }
    madvise(part.data(), part.size_bytes(), MADV_DONTNEED);
  }
}

}  // namespace shmlab
