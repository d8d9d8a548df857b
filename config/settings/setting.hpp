// A setting is declared once, beside the code that reads it, as a constant of one of the handle
// types below. Flags, scenario keys, validation, help, completions, result columns and the
// reference page all follow from that.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "config/base/units.hpp"

namespace shmlab {

enum class Type : uint8_t {
  count,
  percent,
  number,
  time,
  size,
  size_range,  // A size, or two joined by "-".
  pages,       // A count of pages, or a size.
  flag,        // on or off.
  choice,      // One of `choices`.
  strategy,    // A line of the registry NAME.txt.
  text,
  file,
  assignments,  // NAME=VALUE, any number of them: see assignments.hpp.
};

enum class Scope : uint8_t {
  run,       // Each run has its own.
  segment,   // The daemon's; `attach` inherits it.
  strategy,  // A Tuning, which goes wherever its strategy does.
  command,   // Says what to do with results, and never appears in them.
};

struct Setting {
  std::string_view name;
  std::string_view in_postgres = {};  // Its name there, which may be given in place of ours.
  Scope scope = Scope::run;
  std::string_view fallback = {};  // The default; empty when there is none.
  std::string_view min = {};       // Limits are spelt like values. Numbers need a `max`.
  std::string_view max = {};
  std::string_view choices = {};  // Separated by spaces, in the order of the handle's enumeration.
  bool compared_as_strategy = false;  // Points that differ in it are ranked against each other.
  bool always_shown = false;          // Reports give it even at its default.
  bool spans_operations = false;      // A time that no one operation has to sit out.
  bool repeatable = false;            // As a flag. Of any other, only the last is kept.
  bool or_file = false;               // A choice that may also be the path of a file.
  std::string_view help;
  Type type = Type::text;  // The handle sets it.

  bool takes_files() const { return type == Type::file || or_file; }
};

using SettingList = std::vector<const Setting*>;

// A value that has passed its setting's checks.
struct Value {
  static constexpr int64_t a_file = -1;  // The position of a choice that is a path.

  std::string text;     // The canonical spelling: equal values have equal text.
  int64_t integer = 0;  // A count, nanoseconds, bytes, pages, or the position of a choice.
  int64_t upper = 0;    // The end of a size range.
  double real = 0;      // Any numeric value, fractions included.

  bool operator==(const Value& other) const { return text == other.text; }
};

// Throws a UserError that says what is wrong with the text, but not where it came from.
Value parse_value(const Setting& setting, std::string_view text);

struct SizeRange {
  int64_t least;
  int64_t most;
};

// A setting whose values the code reads as `Read`.
template <Type kind, typename ReadType>
struct TypedSetting : Setting {
  using Read = ReadType;

  constexpr explicit TypedSetting(const Setting& declared) : Setting(declared) { type = kind; }

  static Read read(const Value& value) {
    if constexpr (std::is_same_v<Read, std::string>) {
      return value.text;
    } else if constexpr (std::is_same_v<Read, SizeRange>) {
      return {value.integer, value.upper};
    } else if constexpr (std::is_floating_point_v<Read>) {
      return value.real;
    } else {
      return static_cast<Read>(value.integer);
    }
  }
};

using CountSetting = TypedSetting<Type::count, uint32_t>;
using LargeCountSetting = TypedSetting<Type::count, uint64_t>;
using PercentSetting = TypedSetting<Type::percent, double>;
using NumberSetting = TypedSetting<Type::number, double>;
using TimeSetting = TypedSetting<Type::time, Nanoseconds>;
using SizeSetting = TypedSetting<Type::size, int64_t>;
using SizeRangeSetting = TypedSetting<Type::size_range, SizeRange>;
using PagesSetting = TypedSetting<Type::pages, uint32_t>;
using FlagSetting = TypedSetting<Type::flag, bool>;
template <typename Enumeration>
using ChoiceSetting = TypedSetting<Type::choice, Enumeration>;
using StrategySetting =
    TypedSetting<Type::strategy, uint8_t>;  // Its position, for Registry::visit().
using TextSetting = TypedSetting<Type::text, std::string>;
using FileSetting = TypedSetting<Type::file, std::string>;
using AssignmentsSetting = TypedSetting<Type::assignments, std::string>;

// A strategy's own setting, such as a spin count. A point has it only if it uses that strategy.
template <typename SettingType>
struct Tuning : SettingType {
  constexpr explicit Tuning(const Setting& declared) : SettingType(declared) {
    this->scope = Scope::strategy;
    this->compared_as_strategy = true;
  }
};

template <typename Strategy>
concept Tunable = requires { Strategy::tunings(); };

}  // namespace shmlab
