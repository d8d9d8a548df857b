#include "config/settings/setting.hpp"

#include <unistd.h>

#include <algorithm>

#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/assignments.hpp"
#include "config/settings/table.hpp"

namespace shmlab {
namespace {

Value whole_value(int64_t integer, std::string text) {
  return {std::move(text), integer, integer, static_cast<double>(integer)};
}
Value count_value(int64_t count) { return whole_value(count, std::to_string(count)); }
Value time_value(Nanoseconds time) { return whole_value(time, spell_time(time)); }
Value size_value(int64_t bytes) { return whole_value(bytes, spell_size(bytes)); }
Value real_value(double real) { return {.text = fmt::format("{}", real), .real = real}; }

Value range_value(std::string_view text) {
  const size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos) return size_value(parse_size(text));
  Value range = size_value(parse_size(text.substr(0, dash)));
  range.upper = parse_size(text.substr(dash + 1));
  if (range.upper < range.integer) throw UserError("the range '{}' runs backwards", text);
  if (range.upper > range.integer) range.text += "-" + spell_size(range.upper);
  return range;
}

// A minor release or a beta stands for its release, as in "15.18" and "19beta1".
bool is_version_of(const std::string& word, const std::string& choice) {
  if (choice.find_first_not_of("0123456789.") != choice.npos || !word.starts_with(choice))
    return false;
  const std::string rest = word.substr(choice.size());
  const std::string stage = rest.substr(0, rest.find_last_not_of("0123456789") + 1);
  return rest == "devel" || (stage != rest && (stage == "." || stage == "beta" || stage == "rc"));
}

Value choice_value(const Setting& setting, std::string_view text) {
  std::string word = lower_case(text);
  if (setting.type == Type::flag) {
    if (word == "true" || word == "yes" || word == "1") word = "on";
    if (word == "false" || word == "no" || word == "0") word = "off";
  }
  const std::vector<std::string> choices = choices_of(setting);
  const auto found = std::ranges::find_if(choices, [&](const std::string& choice) {
    return word == choice || is_version_of(word, choice);
  });
  if (found == choices.end()) {
    if (setting.or_file && access(std::string(text).c_str(), F_OK) == 0)
      return whole_value(Value::a_file, std::string(text));
    throw UserError("unknown value '{}'{} (values: {}{})", text, suggestion(word, choices),
                    join(choices), setting.or_file ? ", or a file that exists" : "");
  }
  return whole_value(found - choices.begin(), *found);
}

Value parse_unlimited(const Setting& setting, std::string_view text) {
  switch (setting.type) {
    case Type::count:
      return count_value(parse_count(text));
    case Type::percent:
      return real_value(parse_number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text));
    case Type::number:
      return real_value(parse_number(text));
    case Type::time:
      return time_value(parse_time(text));
    case Type::size:
      return size_value(parse_size(text));
    case Type::size_range:
      return range_value(text);
    case Type::pages:
      return count_value(parse_pages(text));
    case Type::flag:
    case Type::choice:
    case Type::strategy:
      return choice_value(setting, text);
    case Type::assignments:
      return {.text = spelt(parse_assignments(text))};
    case Type::text:
    case Type::file:
      break;
  }
  return {.text = std::string(text)};
}

}  // namespace

Value parse_value(const Setting& setting, std::string_view text) {
  if (setting.type != Type::file) text = trim(text);
  if (text.empty()) throw UserError("the value is empty");
  Value value = parse_unlimited(setting, text);
  const std::string_view max = setting.type == Type::percent ? "100" : setting.max;
  const std::string_view unit = setting.type == Type::pages ? " pages" : "";
  if (!setting.min.empty() && value.real < parse_unlimited(setting, setting.min).real) {
    throw UserError("{} is below the minimum of {}{}", text, setting.min, unit);
  }
  const double highest = std::max(value.real, static_cast<double>(value.upper));
  if (!max.empty() && highest > parse_unlimited(setting, max).real) {
    throw UserError("{} is above the limit of {}{}", text, max, unit);
  }
  return value;
}

}  // namespace shmlab
