// Names what processes count. Parts and workloads register their entries as they are laid out, and
// each entry then appears in the results of any run that uses its owner.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

enum class CounterId : uint8_t {};
enum class MaximumId : uint8_t {};
enum class HistogramId : uint8_t {};
enum class EventId : uint8_t {};  // A kind of lock, or something else that can be waited for.

class Catalog {
 public:
  static constexpr size_t counters_max = 128;
  static constexpr size_t maxima_max = 8;
  static constexpr size_t histograms_max = 8;
  static constexpr size_t events_max = 48;

  struct Entry {
    std::string name;
    std::string_view owner;  // A part's name; empty for what any run may report.
    bool is_lock = false;
  };

  void set_owner(std::string_view owner) { owner_ = owner; }

  // Registering a name again returns the same entry.
  CounterId counter(std::string_view metric);    // Summed over processes.
  MaximumId maximum(std::string_view metric);    // The greatest value within the window.
  HistogramId histogram(std::string_view stem);  // Gives STEM_p50, STEM_p99 and STEM_max.
  // Events go by PostgreSQL's wait-event names where it has them.
  EventId lock(std::string_view name);
  EventId wait_event(std::string_view name);

  const std::vector<Entry>& counters() const { return counters_; }
  const std::vector<Entry>& maxima() const { return maxima_; }
  const std::vector<Entry>& histograms() const { return histograms_; }
  const std::vector<Entry>& events() const { return events_; }

 private:
  uint8_t add(std::vector<Entry>& entries, size_t limit, std::string_view name, bool is_lock);

  std::string_view owner_;
  std::vector<Entry> counters_;
  std::vector<Entry> maxima_;
  std::vector<Entry> histograms_;
  std::vector<Entry> events_;
};

}  // namespace shmlab
