// A result's points, sorted into tables and named by what tells them apart.
#pragma once

#include "client/experiment/quantity.hpp"
#include "client/report/document.hpp"

namespace shmlab {

struct Row {
  size_t index;  // In the result's `points`.
  const Point* point;
  const Verdict* verdict = nullptr;  // Null for a baseline, and for a point that was not judged.
  std::vector<std::string> keys = {};
  std::vector<std::string> phrases = {};  // Each key as a sentence has it, or empty: "8 clients".
  std::string conditions = {};            // What its group shares.
  std::string variant = {};               // What it is within its group: "cas".

  std::string name() const;  // Both of those.
};

// A setting in a sentence. If it is `alone`, no other tells the alternatives apart.
std::string phrase_for(const std::string& name, const std::string& text, bool alone);
std::string at(const std::string& conditions);  // "at 8 clients", "with scale 100"

using Group = std::vector<Row>;

// The points of one experiment, on one engine and host. Predictions never share a table with
// measurements.
struct Comparison {
  static constexpr const char* workload_key = "workload";

  const Result* result;
  const ExperimentInfo* experiment;
  Quantity ranked_by;
  std::vector<std::string> key_headings = {};  // Settings, and "workload", "step" and "run".
  std::vector<Group> groups = {};
  size_t condition_count = 0;  // This many of the keys tell groups apart; the rest, their points.

  const Point& first() const { return *groups.front().front().point; }
  const HostInfo& host() const { return result->host_of(first()); }
  bool is_on(Engine engine) const { return first().engine == engine; }
  uint64_t cpus_of(const Point& point) const;  // Or 0, if a prediction does not say.
  bool is_one_point() const { return groups.size() == 1 && groups.front().size() == 1; }
  bool differs_in(std::string_view key) const;
  Quantity quantity(std::string_view name) const { return {name, *result, first()}; }
  std::string operation() const;  // "transaction"
  const char* predicted() const { return is_on(Engine::model) ? "predicted " : ""; }
  std::vector<const Row*> rows() const;

  // A table with the key columns, and one row for each of rows().
  Table keyed_table() const;
  // What its points share: "scale 100". Without `all`, only what was chosen and is not a default.
  std::vector<std::string> shared_settings(bool all) const;
};

std::vector<Comparison> comparisons_of(const Result& result);

// The lock that a point waited for longest, and that wait's share of the clients' time.
struct Contention {
  std::string lock;
  std::optional<double> share;
};
std::optional<Contention> most_contended(const Point& point);
std::string name_of(const TimeShare& wait);  // "ProcArray's spinlock"
std::string name_of(const Explanation::Line& line);

}  // namespace shmlab
