#include "config/settings/assignments.hpp"

#include <algorithm>
#include <set>

#include "config/base/errors.hpp"
#include "config/base/limits.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr std::string_view quotes = "'\"";

using List = std::pair<std::string, std::vector<std::string>>;

void require_few(size_t points) {
  if (points > points_max)
    throw UserError("the lists make more points than the limit of {}", points_max);
}

std::string unquoted(const std::string& value, std::string_view whole) {
  if (value.size() >= 2 && quotes.find(value.front()) != quotes.npos &&
      value.back() == value.front()) {
    return value.substr(1, value.size() - 2);
  }
  if (value.empty()) throw UserError("'{}' lacks a value; an empty one is ''", whole);
  if (value.find('=') != value.npos) {
    throw UserError("'{}' has a second '='; give each name by itself, or quote the value", whole);
  }
  return value;
}

List parse_list(std::string_view text) {
  const size_t equals = text.find('=');
  List list = {lower_case(trim(text.substr(0, equals))), {}};
  std::ranges::replace(list.first, '-', '_');
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.';
  };
  if (equals == text.npos || list.first.empty() || !std::ranges::all_of(list.first, is_plain)) {
    throw UserError("'{}' is not NAME=VALUE", text);
  }
  for (const std::string& value : split_outside(text.substr(equals + 1), ',', quotes)) {
    list.second.push_back(unquoted(value, text));
  }
  return list;
}

}  // namespace

Assignments parse_assignments(std::string_view text) {
  Assignments assignments;
  for (const std::string& piece : split_outside(text, ';', quotes)) {
    const auto [name, values] = parse_list(piece);
    if (values.size() != 1) throw UserError("'{}' has several values", piece);
    assignments[name] = values.front();
  }
  return assignments;
}

std::string spelt(const Assignments& assignments) {
  std::vector<std::string> pieces;
  for (const auto& [name, value] : assignments) {
    const bool is_plain = !value.empty() && value.find_first_of(",;='\" ") == value.npos;
    const char* const quote = is_plain ? "" : value.find('\'') == value.npos ? "'" : "\"";
    pieces.push_back(fmt::format("{0}={1}{2}{1}", name, quote, value));
  }
  return join(pieces, "; ");
}

std::vector<std::string> assignments_overlaid(const std::vector<std::string>& older,
                                              const std::vector<std::string>& newer) {
  require_few(older.size() * newer.size());
  std::vector<std::string> texts;
  std::set<std::string> seen;
  for (const std::string& under : older) {
    for (const std::string& over : newer) {
      Assignments both = parse_assignments(over);
      both.merge(parse_assignments(under));
      if (seen.insert(spelt(both)).second) texts.push_back(spelt(both));
    }
  }
  return texts;
}

std::vector<std::string> assignment_product(const std::vector<std::string>& lists) {
  std::vector<List> by_name;
  for (const std::string& text : lists) {
    for (const std::string& piece : split_outside(text, ';', quotes)) {
      const auto [name, values] = parse_list(piece);
      auto list = std::ranges::find(by_name, name, &List::first);
      if (list == by_name.end()) list = by_name.insert(list, {name, {}});
      list->second.insert(list->second.end(), values.begin(), values.end());
    }
  }
  std::vector<Assignments> points(1);
  for (const auto& [name, values] : by_name) {
    require_few(points.size() * values.size());
    std::vector<Assignments> longer;
    for (const Assignments& point : points) {
      for (const std::string& value : values) longer.emplace_back(point)[name] = value;
    }
    points = std::move(longer);
  }
  std::vector<std::string> texts;
  for (const Assignments& point : points) texts.push_back(spelt(point));
  return texts;
}

}  // namespace shmlab
