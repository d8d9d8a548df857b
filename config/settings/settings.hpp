#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "config/base/units.hpp"
#include "config/settings/table.hpp"

namespace shmlab {

// A value that has passed its setting's checks.
struct Value {
  std::string text;     // The canonical spelling: equal values have equal text.
  int64_t integer = 0;  // A count, nanoseconds, bytes, pages, or the position of a choice.
  int64_t upper = 0;    // The end of a size range.
  double real = 0;      // Any numeric value, fractions included.

  bool operator==(const Value& other) const { return text == other.text; }
};

// Throws a UserError that says what is wrong with the text, but not where it came from.
Value parse_value(const Setting& setting, std::string_view text);

// All that affects one point. Look values up at start-up, never in a measured path.
class Settings {
 public:
  using Values = std::map<std::string, Value, std::less<>>;

  Settings() = default;
  Settings(const WorkloadSpec* workload, Engine engine) : workload_(workload), engine_(engine) {}

  // A standing daemon's settings have no workload.
  bool has_workload() const { return workload_ != nullptr; }
  const WorkloadSpec& workload() const { return *workload_; }
  Engine engine() const { return engine_; }

  const Values& values() const { return values_; }
  bool has(std::string_view name) const { return values_.contains(name); }
  void set(std::string_view name, std::string_view text);
  void erase(std::string_view name) { values_.erase(std::string(name)); }

  // A setting that the point does not hold reads as the table's default, or else as zero.
  Value value(std::string_view name) const;
  int64_t integer(std::string_view name) const { return value(name).integer; }
  uint32_t count(std::string_view name) const { return static_cast<uint32_t>(integer(name)); }
  Nanoseconds time(std::string_view name) const { return integer(name); }
  double number(std::string_view name) const { return value(name).real; }
  bool flag(std::string_view name) const { return integer(name) != 0; }
  std::string text(std::string_view name) const { return value(name).text; }
  // The position of a choice, or of a strategy in its registry.
  uint8_t choice(std::string_view name) const { return static_cast<uint8_t>(integer(name)); }

  std::vector<Role> roles() const;
  int64_t backend_count() const;  // The process slots that one run takes.
  bool finite() const;            // Whether the run ends by itself, with no deadline.

  // `seed` mixed with the settings that describe the work, never with the point's position.
  // Strategies are left out, so that the points of one group get the same random numbers.
  uint64_t point_seed() const;

  bool operator==(const Settings&) const = default;

 private:
  const WorkloadSpec* workload_ = nullptr;
  Engine engine_ = Engine::native;
  Values values_;
};

}  // namespace shmlab
