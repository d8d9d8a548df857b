#include "shm/core/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::string qualified(std::string_view outer, const std::string& inner) {
  if (outer.empty() || inner.empty()) return std::string(outer) + inner;
  return std::string(outer) + "." + inner;
}

}  // namespace

std::string Shape::Field::decoded(uint64_t value) const {
  std::vector<std::string> parts;
  for (const auto& [label, mask] : bits) {
    const uint64_t count = (value & mask) >> std::countr_zero(mask);
    value &= ~mask;
    if (count == 0) continue;
    parts.push_back(std::has_single_bit(mask) ? label : fmt::format("{}={}", label, count));
  }
  if (value != 0) parts.push_back(fmt::format("{:#x}", value));
  return parts.empty() ? "0" : join(parts, "|");
}

void Shape::name_bits(const void* record, const void* word, const std::vector<Bits>& bits) {
  const size_t offset = reinterpret_cast<uintptr_t>(word) - reinterpret_cast<uintptr_t>(record);
  for (Field& field : fields) {
    if (field.offset == offset) field.bits.insert(field.bits.end(), bits.begin(), bits.end());
  }
}

size_t Shape::append(std::string_view name, const Shape& member) {
  const size_t offset = round_up(bytes, member.align);
  place(name, offset, member);
  bytes = offset + member.bytes;
  align = std::max(align, member.align);
  return offset;
}

Shape& Shape::pad_to(size_t multiple) {
  bytes = round_up(bytes, multiple);
  align = std::max(align, multiple & (0 - multiple));  // Its largest power-of-two factor.
  return *this;
}

void Shape::place(std::string_view name, size_t offset, const Shape& member) {
  if (member.fields.empty()) fields.push_back({std::string(name), offset, member.bytes});
  for (const Field& field : member.fields) {
    fields.push_back({qualified(name, field.name), offset + field.offset, field.bytes, field.bits});
  }
  for (Lock lock : member.locks) {
    lock.name = qualified(name, lock.name);
    lock.offset += offset;
    locks.push_back(std::move(lock));
  }
}

std::string_view Shape::take_name(std::string_view& names) {
  const size_t comma = std::min(names.find(','), names.size());
  std::string_view name = trim(names.substr(0, comma));
  names.remove_prefix(std::min(comma + 1, names.size()));
  if (name.ends_with('_')) name.remove_suffix(1);  // Private members read like any other.
  return name;
}

}  // namespace shmlab
