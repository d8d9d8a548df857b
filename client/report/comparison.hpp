// A result's points, sorted into tables and named by what tells them apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/report/document.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

struct Row {
  size_t index;  // In the result's `points`.
  const Json* point;
  const Json* verdict = nullptr;  // Null for a baseline, and for a point that was not judged.
  std::vector<std::string> keys = {};
  std::string conditions = {};  // What its group shares: "clients 8".
  std::string variant = {};     // What it is within its group: "cas".

  std::string name() const;  // Both of those.
};

using Group = std::vector<Row>;

// The points of one experiment, on one engine and host. Predictions never share a table with
// measurements.
struct Comparison {
  const Json* result;
  const Json* experiment;
  std::vector<std::string> key_headings = {};
  std::vector<Group> groups = {};
  size_t condition_count = 0;  // This many of the keys tell groups apart; the rest, their points.

  const Json& first() const { return *groups.front().front().point; }
  const Json& host() const;
  bool is_on(std::string_view engine) const;
  std::vector<const Row*> rows() const;
  // A table with the key columns, and one row for each of rows().
  Table keyed_table() const;
  // The settings that all its points share and that are worth saying, or simply all of them.
  std::string shared_settings(bool all) const;
};

std::vector<Comparison> comparisons_of(const Json& result);

std::string text_of(const Json& value);  // A string without its quotes, and null as "-".

// The lock that a point waited for longest, and its share of all its processes' time.
struct Contention {
  std::string lock;
  double share;
};
std::optional<Contention> most_contended(const Json& point);
double share_of_time(const Json& point, double nanoseconds);

}  // namespace shmlab
