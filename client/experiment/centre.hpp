#pragma once

#include <functional>

#include "client/experiment/result.hpp"

namespace shmlab {

// Combines the trials of one point, of which there is at least one.
class Centre {
 public:
  Centre(std::vector<const Trial*> trials, Engine engine)
      : trials_(std::move(trials)), engine_(engine) {}

  Readings readings() const;
  std::optional<Estimate> throughput() const;
  Figures waits() const;
  std::vector<LockUse> locks() const;
  std::vector<TimeShare> client_time() const;
  std::optional<Explanation> prediction() const;

 private:
  std::optional<double> of(const std::function<std::optional<double>(const Trial&)>& figure) const;
  double with_zeros(std::vector<double> samples) const;

  std::vector<const Trial*> trials_;
  Engine engine_;
};

}  // namespace shmlab
