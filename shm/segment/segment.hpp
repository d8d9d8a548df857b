// A process's view of the segment: the process slots and the parts. A segment for one point has
// only the parts of its workload's modules; a standing daemon's has them all.
#pragma once

#include "shm/core/client.hpp"
#include "shm/core/part.hpp"

namespace shmlab {

class Segment {
 public:
  Segment(Settings settings, uintptr_t base);
  Segment(const Segment&) = delete;
  Segment& operator=(const Segment&) = delete;

  static size_t bytes_needed(const Settings& settings);

  const Settings& settings() const { return settings_; }
  bool standing() const { return !settings_.has_workload(); }
  Layout& layout() { return layout_; }
  const Layout& layout() const { return layout_; }
  Catalog& catalog() { return catalog_; }
  const Catalog& catalog() const { return catalog_; }
  const Procs& procs() const { return procs_; }

  template <typename T>
  T& part() const {
    for (const auto& part : parts_) {
      if (auto* const found = dynamic_cast<T*>(part.get())) return *found;
    }
    refuse_unlisted_part();
  }

  // These are the supervisor's. The memory must be zeroed before initialise().
  void initialise(const PageInput& input);
  void check_at_rest(Violations& violations) const;
  Figures describe() const;

  // Equal in two builds only if they agree on every region, field and statistic.
  uint64_t fingerprint() const;
  uint64_t stored_fingerprint() const { return header_->fingerprint.get(); }

  // Background processes follow this word as a run's processes follow the run's.
  const cpu::Atomic<Phase>& background_phase() const { return header_->background_phase; }
  void admit_background() const;
  // Tells the background processes to end, and sets their latches. Takes no lock.
  void stop_background() const;

 private:
  struct Header {
    cpu::Observed<uint64_t> fingerprint;
    cpu::Atomic<Phase> background_phase;
    SHMLAB_FIELDS(fingerprint, background_phase)
  };

  void lay_out_procs();
  [[noreturn]] void refuse_unlisted_part() const;

  Settings settings_;
  Catalog catalog_;
  Layout layout_;
  Header* header_;
  Procs procs_;
  std::vector<std::unique_ptr<Part>> parts_;
};

}  // namespace shmlab
