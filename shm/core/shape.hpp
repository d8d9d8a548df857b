// The size and named fields of a record. Records are put together at run time, because the size
// of a lock inside one depends on the chosen strategy.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Inside a shared structure, names its fields for the model's and the checker's reports.
#define SHMLAB_FIELDS(...) \
  void describe_fields(auto&& visit) const { visit(#__VA_ARGS__, __VA_ARGS__); }

// Beside that, names the flags and counts in one of those fields: each is {"name", mask}.
#define SHMLAB_BITS(word, ...) \
  void describe_bits(Shape& shape) const { shape.name_bits(this, &(word), {__VA_ARGS__}); }

namespace shmlab {

constexpr size_t round_up(size_t bytes, size_t multiple) {
  return multiple == 0 ? bytes : (bytes + multiple - 1) / multiple * multiple;
}

struct Shape {
  struct Bits {
    const char* name;
    uint64_t mask;  // Several bits are a count.
  };
  struct Field {
    std::string name;
    size_t offset;
    size_t bytes;
    std::vector<Bits> bits = {};

    std::string decoded(uint64_t value) const;  // "shared=2|has_waiters"
  };
  // A lock inside the record. The layout initialises it, and checks it when all runs have left.
  struct Lock {
    std::string name;
    size_t offset;
    std::function<void(std::byte*)> initialise;
    std::function<bool(const std::byte*)> at_rest;
  };

  size_t bytes = 0;
  size_t align = 1;
  std::vector<Field> fields = {};
  std::vector<Lock> locks = {};

  template <typename T>
  static Shape of();

  // Adds a member at the end, and returns its offset. An empty name adds no prefix to its fields.
  size_t append(std::string_view name, const Shape& member);
  // Makes records start on, and take, a multiple of this many bytes. Zero changes nothing.
  Shape& pad_to(size_t multiple);
  size_t stride() const { return round_up(bytes, align); }
  void name_bits(const void* record, const void* word, const std::vector<Bits>& bits);

 private:
  void place(std::string_view name, size_t offset, const Shape& member);
  static std::string_view take_name(std::string_view& names);
};

template <typename T>
Shape Shape::of() {
  Shape shape{.bytes = sizeof(T), .align = alignof(T)};
  const auto ignore = [](const auto&...) {};
  if constexpr (requires(const T& item) { item.describe_fields(ignore); }) {
    const auto sample = std::make_unique<T>();
    const auto offset_of = [&](const void* member) {
      return reinterpret_cast<uintptr_t>(member) - reinterpret_cast<uintptr_t>(sample.get());
    };
    sample->describe_fields([&]<typename... Member>(std::string_view names, const Member&... each) {
      (shape.place(take_name(names), offset_of(&each), of<Member>()), ...);
    });
    if constexpr (requires { sample->describe_bits(shape); }) sample->describe_bits(shape);
  }
  return shape;
}

}  // namespace shmlab
