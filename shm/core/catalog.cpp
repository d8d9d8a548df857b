#include "shm/core/catalog.hpp"

#include <algorithm>

#include "config/base/errors.hpp"

namespace shmlab {

uint8_t Catalog::add(std::vector<Entry>& entries, size_t limit, std::string_view name,
                     bool is_lock) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  if (found != entries.end()) {
    if (found->owner != owner_) found->owner = {};
    return static_cast<uint8_t>(found - entries.begin());
  }
  if (entries.size() == limit) throw RunError("no room in the statistics for '{}'", name);
  entries.push_back({std::string(name), owner_, is_lock});
  return static_cast<uint8_t>(entries.size() - 1);
}

CounterId Catalog::counter(std::string_view metric) {
  return CounterId{add(counters_, counters_max, metric, false)};
}
MaximumId Catalog::maximum(std::string_view metric) {
  return MaximumId{add(maxima_, maxima_max, metric, false)};
}
HistogramId Catalog::histogram(std::string_view stem) {
  return HistogramId{add(histograms_, histograms_max, stem, false)};
}
EventId Catalog::lock(std::string_view name) {
  return EventId{add(events_, events_max, name, true)};
}
EventId Catalog::wait_event(std::string_view name) {
  return EventId{add(events_, events_max, name, false)};
}

}  // namespace shmlab
