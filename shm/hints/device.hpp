// Storage that reads a page from memory bit by bit while it writes it, as direct I/O does, and then
// checks what it stored. The flusher plays the device for its own writes.
#pragma once

#include <span>
#include <vector>

#include "shm/hints/table.hpp"

namespace shmlab {

struct PageWrite {
  uint32_t block;
  const HeapPage* source;
};

class Device {
 public:
  // What all flushers of a run have in common.
  struct Plan {
    Plan(Catalog& catalog, const Settings& settings);

    Nanoseconds write_time;
    CounterId pages_written;
    CounterId changed_in_flight;
    CounterId torn_pages;
    MaximumId writes_in_flight;
  };

  // `access` is how the sources are read: on purpose in a race with setters, or not.
  Device(const HintTable& table, const Plan& plan, Client& client, bool checksums,
         cpu::Access access, uint32_t depth);

  // Writes all of them side by side, in `write-time`.
  void write(std::span<const PageWrite> writes);

 private:
  void transfer(std::span<const PageWrite> writes);
  void verify(const PageWrite& write, const HeapPage& at_start) const;

  const HintTable& table_;
  const Plan& plan_;
  Client& client_;
  bool checksums_;
  cpu::Access access_;
  std::vector<HeapPage> at_start_;  // For the check alone, so no engine sees these copies.
};

}  // namespace shmlab
