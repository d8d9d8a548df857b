// A figure of a point or of one of its trials, named as --rank and --columns name it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/wire/json.hpp"

namespace shmlab {

class Metric {
 public:
  // "throughput", "p99", "cpu", "hit-ratio", a key of `metrics`, or "A/B", where B may also be
  // "op" or "s".
  explicit Metric(std::string_view name);

  const std::string& name() const { return name_; }
  std::string heading() const;
  bool more_is_better() const;

  std::optional<double> of(const Json& point_or_trial) const;
  std::string show(double value) const;

  static std::vector<std::string> names_in(const Json& point);

 private:
  std::string name_;
  std::string top_;
  std::string bottom_;  // Empty unless it is a quotient.
};

// The length of a point's trials: their median, or 0.
double seconds_of(const Json& point_or_trial);

}  // namespace shmlab
