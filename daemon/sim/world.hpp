// A segment and one run on it, in the simulator's own memory.
#pragma once

#include "client/harness/run.hpp"
#include "config/base/descriptor.hpp"

namespace shmlab::sim {

class World {
 public:
  // Initialised, with every process ready to be executed.
  World(const Settings& settings, const PageInput& input);

  Segment& segment() { return segment_; }
  const Segment& segment() const { return segment_; }
  const Run& run() const { return run_; }
  // The run's processes, then the background ones.
  const std::vector<Process>& processes() const { return processes_; }
  // Page-aligned blocks that hold every shared address.
  std::span<std::byte> segment_memory() const { return segment_memory_.bytes(); }
  std::span<std::byte> run_memory() const { return run_memory_.bytes(); }

  std::optional<Place> locate(const void* address) const;
  std::string name_of(const void* address) const;

  // The run's invariants and the segment's, once every process has finished.
  void check_at_rest(Violations& violations) const;

 private:
  Mapping segment_memory_;
  Segment segment_;
  Mapping run_memory_;
  Run run_;
  std::vector<Process> processes_;
};

}  // namespace shmlab::sim
