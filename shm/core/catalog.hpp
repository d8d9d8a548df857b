// Declares what processes count. Parts and workloads register their entries as they are laid out,
// and each entry then appears in the results of any run that uses its owner.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/wire/trial.hpp"

namespace shmlab {

struct Module;

enum class CounterId : uint8_t {};
enum class MaximumId : uint8_t {};
enum class HistogramId : uint8_t {};
enum class DerivedId : uint8_t {};
enum class EventId : uint8_t {};  // A kind of lock, or something else that can be waited for.

// One figure of a histogram.
struct Statistic {
  const char* name;
  std::optional<double> Percentiles::*value;
};

namespace statistic {
constexpr Statistic p50 = {"p50", &Percentiles::p50};
constexpr Statistic p99 = {"p99", &Percentiles::p99};
constexpr Statistic max = {"max", &Percentiles::max};
constexpr Statistic mean = {"mean", &Percentiles::mean};
}  // namespace statistic

class Catalog {
 public:
  static constexpr size_t counters_max = 128;
  static constexpr size_t maxima_max = 8;
  static constexpr size_t histograms_max = 8;
  static constexpr size_t derived_max = 128;
  static constexpr size_t events_max = 64;

  // An entry's owner is the module whose part registered it. Without one, any run reports it.
  struct Entry : Metric {
    const Module* owner;
  };

  struct Event {
    enum class Kind : uint8_t { lock, wait, idle };

    std::string name;
    Kind kind;
  };

  // A derived metric that is read off a histogram.
  struct Reading {
    HistogramId histogram;
    Statistic statistic;
    DerivedId metric;
  };

  void set_owner(const Module* owner) { owner_ = owner; }

  // Registering a name again returns the same entry.
  CounterId counter(Metric metric);         // Summed over processes.
  MaximumId maximum(const Metric& metric);  // The greatest value within the window.
  DerivedId derived(const Metric& metric);  // Set in a summarise(), and absent if it is not.
  DerivedId derived_total(Metric metric);   // The same, for one that grows with the window.
  // Gives STEM_p50 and so on, each once there are enough samples for it.
  HistogramId histogram(const Metric& stem, const std::vector<Statistic>& reported = {
                                                statistic::p50, statistic::p99, statistic::max});
  CounterId cas_retries();  // Shared by all that loop on a compare-and-swap.

  // Events go by PostgreSQL's wait-event names where it has them.
  EventId lock(std::string_view name) { return event(name, Event::Kind::lock); }
  EventId wait_event(std::string_view name) { return event(name, Event::Kind::wait); }
  // Of a process with nothing to do, which holds nobody up. `top` shows it, and results do not.
  EventId idle_event(std::string_view name) { return event(name, Event::Kind::idle); }

  const std::vector<Entry>& counters() const { return counters_; }
  const std::vector<Entry>& maxima() const { return maxima_; }
  const std::vector<Entry>& derived() const { return derived_; }
  const std::vector<Reading>& readings() const { return readings_; }
  size_t histogram_count() const { return histograms_.size(); }
  const std::vector<Event>& events() const { return events_; }

 private:
  uint8_t add(std::vector<Entry>& entries, size_t limit, const Metric& metric);
  EventId event(std::string_view name, Event::Kind kind);

  const Module* owner_ = nullptr;
  std::vector<Entry> counters_;
  std::vector<Entry> maxima_;
  std::vector<Entry> histograms_;
  std::vector<Entry> derived_;
  std::vector<Reading> readings_;
  std::vector<Event> events_;
};

}  // namespace shmlab
