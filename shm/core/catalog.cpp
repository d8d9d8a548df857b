#include "shm/core/catalog.hpp"

#include <algorithm>

#include "config/base/errors.hpp"

namespace shmlab {
namespace {

// The entry's position, once the list has one of its name.
template <typename Item>
uint8_t position_in(std::vector<Item>& items, size_t limit, Item item) {
  const auto found = std::ranges::find(items, item.name, &Item::name);
  if (found != items.end()) return static_cast<uint8_t>(found - items.begin());
  if (items.size() == limit) throw RunError("no room in the statistics for '{}'", item.name);
  items.push_back(std::move(item));
  return static_cast<uint8_t>(items.size() - 1);
}

Metric unwatched(Metric metric) {
  metric.shows_progress = false;
  return metric;
}

}  // namespace

uint8_t Catalog::add(std::vector<Entry>& entries, size_t limit, const Metric& metric) {
  const uint8_t position = position_in(entries, limit, {metric, owner_});
  if (entries[position].owner != owner_) entries[position].owner = nullptr;
  return position;
}

CounterId Catalog::counter(Metric metric) {
  metric.is_total = true;
  return CounterId{add(counters_, counters_max, metric)};
}

MaximumId Catalog::maximum(const Metric& metric) {
  return MaximumId{add(maxima_, maxima_max, unwatched(metric))};
}

DerivedId Catalog::derived_total(Metric metric) {
  metric.is_total = true;
  return derived(metric);
}

DerivedId Catalog::derived(const Metric& metric) {
  return DerivedId{add(derived_, derived_max, unwatched(metric))};
}

HistogramId Catalog::histogram(const Metric& stem, const std::vector<Statistic>& reported) {
  const HistogramId id{add(histograms_, histograms_max, stem)};
  for (const Statistic& statistic : reported) {
    Metric metric = stem;
    metric.name += fmt::format("_{}", statistic.name);
    if (!stem.heading.empty()) metric.heading += fmt::format(" {}", statistic.name);
    readings_.push_back({id, statistic, derived(metric)});
  }
  return id;
}

CounterId Catalog::cas_retries() {
  return counter({.name = "cas_retries", .better = Better::less, .shows_progress = false});
}

EventId Catalog::event(std::string_view name, Event::Kind kind) {
  return EventId{position_in(events_, events_max, {std::string(name), kind})};
}

}  // namespace shmlab
