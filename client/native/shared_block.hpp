// Shared memory as a sealed memfd: it has no name, so nothing is left behind after a crash.
#pragma once

#include "config/base/descriptor.hpp"
#include "shm/core/layout.hpp"

namespace shmlab {

class SharedBlock {
 public:
  static SharedBlock create(const char* name, size_t bytes);
  explicit SharedBlock(Descriptor file);

  int fd() const { return file_.get(); }
  uintptr_t address() const { return address_; }
  size_t bytes() const { return bytes_; }

  // Applies `numa` and `huge-pages` to a new block, before anything is written to it. Refuses one
  // whose dense regions do not fit in memory.
  void place(const Layout& layout, const Settings& segment_settings) const;
  Placement placement() const;  // Call while the process has no other block.

 private:
  Descriptor file_;
  size_t bytes_;
  Mapping mapping_;  // Starts up to a huge page early, so that the block can be aligned to one.
  uintptr_t address_;
};

// Interleaving deals small pages to the nodes in turn, so the first of each huge page would always
// be on the same one. This is the first on the node whose turn the huge page is.
size_t page_to_touch(size_t huge_page, size_t interleaved_nodes);

// Of the mapping at `address`, from the text of the kernel's numa_maps.
Figures bytes_by_node(const std::string& numa_maps, uintptr_t address);

// A forked process inherits no page tables for shared memory. These keep its page faults out of
// the measured window.
void prefault(const Layout& layout);
void prefault(const void* start, size_t bytes);

}  // namespace shmlab
