#include "shm/core/layout.hpp"

#include <algorithm>

#include "config/base/errors.hpp"
#include "shm/cpu/order.hpp"

namespace shmlab {

std::string Place::name() const {
  std::string text = region->name;
  if (region->records.size() > 1) text += fmt::format("[{}]", index);
  if (field != nullptr && !field->name.empty()) text += "." + field->name;
  const size_t within = field != nullptr ? offset - field->offset : offset;
  return within == 0 ? text : fmt::format("{}+{}", text, within);
}

Records Layout::records(std::string_view name, Shape shape, size_t count, Paging paging) {
  constexpr size_t bytes_max = size_t{1} << 44;
  const size_t start = round_up(bytes_, std::max(shape.align, cpu::apart_bytes));
  size_t bytes = 0;
  if (__builtin_mul_overflow(shape.stride(), count, &bytes) || bytes > bytes_max - start) {
    throw UserError("these settings need more than 16TB of shared memory for {}", name);
  }
  bytes_ = round_up(start + bytes, cpu::apart_bytes);
  const Records records(base_ + start, shape.stride(), count);
  if (bytes > 0) regions_.push_back({std::string(name), std::move(shape), records, paging});
  return records;
}

std::optional<Place> Layout::locate(const void* address) const {
  const auto at = reinterpret_cast<uintptr_t>(address);
  const auto region = std::ranges::upper_bound(regions_, at, {}, &Region::end);
  if (region == regions_.end() || at < region->records.start()) return std::nullopt;
  const size_t distance = at - region->records.start();
  const size_t stride = region->records.stride();
  Place place{&*region, distance / stride, distance % stride, nullptr};
  for (const Shape::Field& field : region->shape.fields) {
    if (place.offset - field.offset < field.bytes) place.field = &field;
  }
  return place;
}

void Layout::initialise_locks() const {
  for (const Region& region : regions_) {
    for (const Shape::Lock& lock : region.shape.locks) {
      for (size_t index = 0; index < region.records.size(); ++index) {
        lock.initialise(region.records.at(index) + lock.offset);
      }
    }
  }
}

void Layout::check_locks_at_rest(std::vector<Violation>& violations) const {
  for (const Region& region : regions_) {
    for (const Shape::Lock& lock : region.shape.locks) {
      for (size_t index = 0; index < region.records.size(); ++index) {
        if (lock.at_rest(region.records.at(index) + lock.offset)) continue;
        violations.push_back(
            {"lock-not-at-rest",
             fmt::format("{}[{}]{}{} is still held or waited for after all processes have left",
                         region.name, index, lock.name.empty() ? "" : ".", lock.name)});
        break;
      }
    }
  }
}

}  // namespace shmlab
