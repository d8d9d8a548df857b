// Finds two accesses to one byte that nothing orders, of which one writes and one is not atomic.
#pragma once

#include "daemon/sim/checker/address_map.hpp"
#include "daemon/sim/checker/step.hpp"

namespace shmlab::checker {

enum class Use : uint8_t { atomic_read, atomic_write, plain_read, plain_write };

constexpr bool conflict(Use one, Use other) {
  return (static_cast<uint8_t>(one) | static_cast<uint8_t>(other)) ==
         static_cast<uint8_t>(Use::plain_write);
}

struct Race {
  const void* address;
  uint32_t earlier_step;
};

class RaceDetector {
 public:
  struct Access {
    Use use;
    ThreadId thread;
    uint32_t step;
    const Clock& clock;
  };

  void reset();
  // Returns false if the access races, and race() then says with which.
  bool note(const void* address, size_t bytes, const Access& access);
  const Race& race() const { return race_; }

 private:
  // An access to some bytes of a line, which no later one has made irrelevant.
  struct Record {
    uint64_t bytes;  // A bit for each.
    int32_t epoch;
    uint32_t step;
    Index next;
    ThreadId thread;
    Use use;
  };

  bool note_in_line(uintptr_t line, uint64_t bytes, const Access& access);

  AddressMap first_records_;
  std::vector<Record> records_;
  Race race_ = {};
};

}  // namespace shmlab::checker
