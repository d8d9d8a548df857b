// A trial in the making, as parts and workloads see it when they add what follows from their
// counts.
#pragma once

#include "config/base/units.hpp"
#include "shm/core/catalog.hpp"

namespace shmlab {

struct Summary {
  Trial& trial;
  const Catalog& catalog;
  std::vector<Percentiles> histograms;  // Over all processes. Without samples under the checker.
  std::optional<Nanoseconds> cpu_time;  // The checker has none.

  double operator[](CounterId id) const {
    return trial.metrics.at(catalog.counters()[static_cast<size_t>(id)].name);
  }
  const Percentiles& operator[](HistogramId id) const {
    return histograms[static_cast<size_t>(id)];
  }

  double waited(EventId id) const {
    const auto found = trial.waits_ns.find(catalog.events()[static_cast<size_t>(id)].name);
    return found == trial.waits_ns.end() ? 0 : found->second;
  }

  void set(DerivedId id, double value) const {
    trial.metrics[catalog.derived()[static_cast<size_t>(id)].name] = value;
  }
  // Leaves the metric out if there is nothing to divide by.
  void set_quotient(DerivedId id, double top, double bottom) const {
    if (bottom > 0) set(id, top / bottom);
  }

  void warn(std::string_view text) const { trial.warnings.emplace_back(text); }
};

}  // namespace shmlab
