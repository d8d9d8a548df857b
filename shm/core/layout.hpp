// Hands out the regions of a block of shared memory. Shared memory holds no pointers: each process
// runs the same constructors on the same settings, and so finds everything at the same offsets.
// They run once at address 0 to learn the size, so a constructor must not touch shared memory.
#pragma once

#include <optional>

#include "config/settings/settings.hpp"
#include "config/wire/trial.hpp"
#include "shm/core/catalog.hpp"
#include "shm/core/shape.hpp"

namespace shmlab {

enum class Paging : uint8_t {
  dense,   // Each process maps it in before the run starts.
  sparse,  // Takes memory only where it is touched.
};

// A process's view of an array of records.
class Records {
 public:
  Records() = default;
  Records(uintptr_t start, size_t stride, size_t count)
      : start_(start), stride_(stride), count_(count) {}

  std::byte* at(size_t index) const {
    return reinterpret_cast<std::byte*>(start_ + index * stride_);
  }
  template <typename T>
  T& get(size_t index, size_t offset = 0) const {
    return *reinterpret_cast<T*>(at(index) + offset);
  }
  uintptr_t start() const { return start_; }
  size_t stride() const { return stride_; }
  size_t size() const { return count_; }

 private:
  uintptr_t start_ = 0;
  size_t stride_ = 0;
  size_t count_ = 0;
};

// The same for records of one type.
template <typename T>
class Array {
 public:
  Array() = default;
  explicit Array(const Records& records)
      : first_(reinterpret_cast<T*>(records.start())), count_(records.size()) {}

  T& operator[](size_t index) const { return first_[index]; }
  T* begin() const { return first_; }
  T* end() const { return first_ + count_; }
  size_t size() const { return count_; }

 private:
  T* first_ = nullptr;
  size_t count_ = 0;
};

struct Region {
  std::string name;
  Shape shape;
  Records records;
  Paging paging;

  uintptr_t end() const { return records.start() + records.stride() * records.size(); }
};

// What lies at an address.
struct Place {
  const Region* region;
  size_t index;
  size_t offset;              // Within the record.
  const Shape::Field* field;  // Null in padding, or when the record names no fields.

  std::string name() const;  // Such as "BufferMapping[17].state".
};

class Layout {
 public:
  // `strategies` are the segment's settings, which choose the locks.
  Layout(uintptr_t base, const Settings& strategies, Catalog& catalog)
      : base_(base), strategies_(&strategies), catalog_(&catalog) {}

  // Regions start zeroed, and never share a cache line.
  Records records(std::string_view name, Shape shape, size_t count, Paging paging = Paging::dense);
  template <typename T>
  Array<T> array(std::string_view name, size_t count, Paging paging = Paging::dense) {
    return Array<T>(records(name, Shape::of<T>(), count, paging));
  }
  template <typename T>
  T* one(std::string_view name) {
    return array<T>(name, 1).begin();
  }

  const Settings& strategies() const { return *strategies_; }
  Catalog& catalog() const { return *catalog_; }
  const std::vector<Region>& regions() const { return regions_; }
  size_t bytes() const { return bytes_; }
  std::optional<Place> locate(const void* address) const;

  void initialise_locks() const;
  void check_locks_at_rest(std::vector<Violation>& violations) const;

 private:
  uintptr_t base_;
  size_t bytes_ = 0;
  const Settings* strategies_;
  Catalog* catalog_;
  std::vector<Region> regions_;
};

}  // namespace shmlab
