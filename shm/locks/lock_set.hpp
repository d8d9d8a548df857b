// Placing locks in shared memory. `Lock` is SpinLock or LwLock; its size depends on the strategy.
#pragma once

#include "shm/core/layout.hpp"
#include "shm/core/proc_stats.hpp"

namespace shmlab {

// A lock as a member of a record.
template <typename Lock>
class LockField {
 public:
  LockField() = default;
  // `event` is the name under which all these locks appear in results.
  LockField(Layout& layout, Shape& record, std::string_view field, std::string_view event)
      : offset_(record.append(field, Lock::shape(layout.strategies()))),
        event_(layout.catalog().lock(event)) {}

  Lock of(const Records& records, uint32_t index = 0) const {
    return {records.at(index) + offset_, LockId(event_, index)};
  }

 private:
  size_t offset_ = 0;
  EventId event_ = {};
};

// Free-standing locks, each padded as the `padding` setting says.
template <typename Lock>
class LockArray {
 public:
  LockArray() = default;
  LockArray(Layout& layout, std::string_view name, uint32_t count = 1) {
    Shape record;
    field_ = LockField<Lock>(layout, record, "", name);
    records_ = layout.records(name, record.pad_to(layout.strategies()[setting::padding]), count);
  }

  Lock operator[](uint32_t index) const { return field_.of(records_, index); }
  uint32_t size() const { return static_cast<uint32_t>(records_.size()); }

 private:
  LockField<Lock> field_;
  Records records_;
};

// A strategy's fields. Zeroed memory is its initial state, unless it has an initialise().
template <typename Strategy>
Shape strategy_shape() {
  Shape shape = Shape::of<Strategy>();
  const auto initialise = []([[maybe_unused]] std::byte* lock) {
    if constexpr (requires(Strategy& strategy) { strategy.initialise(); }) {
      reinterpret_cast<Strategy*>(lock)->initialise();
    }
  };
  const auto at_rest = [](const std::byte* lock) {
    return reinterpret_cast<const Strategy*>(lock)->at_rest();
  };
  shape.locks.push_back({"", 0, initialise, at_rest});
  return shape;
}

// What a strategy keeps for each process, if it declares a `PerProcess` type.
template <typename Strategy>
Shape per_process_shape() {
  if constexpr (requires { typename Strategy::PerProcess; }) {
    return Shape::of<typename Strategy::PerProcess>().pad_to(cpu::apart_bytes);
  } else {
    return {};
  }
}

}  // namespace shmlab
