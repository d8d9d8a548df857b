#include "config/files/toml_file.hpp"

#include <algorithm>
#include <set>

#include "config/base/limits.hpp"
#include "config/base/text.hpp"
#include "config/files/input_file.hpp"

namespace shmlab {
namespace {

std::string origin_of(const toml::source_region& source) {
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

std::string_view line_of(std::string_view text, size_t number) {
  while (number-- > 1) text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  return trim(text.substr(0, text.find('\n')));
}

}  // namespace

toml::table read_toml_file(const std::string& path) {
  const std::string text = read_text_file(path, toml_bytes_max);
  // toml++ recurses on each part of a dotted key, with no limit of its own.
  size_t dots = 0;
  for (const char c : text) {
    dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
    if (dots > 200) throw UserError("{}: a key is nested too deeply", path);
  }
  try {
    return toml::parse(text, std::string(path == "-" ? "standard input" : path));
  } catch (const toml::parse_error& error) {
    const std::string_view line = line_of(text, error.source().begin.line);
    const bool unquoted = line.find('=') != line.npos && line.find_first_of("\"'") == line.npos;
    throw UserError("{}: {}, in {}{}", origin_of(error.source()), error.description(),
                    excerpt(line),
                    unquoted ? "; words, times and sizes need quotes, and lists brackets" : "");
  }
}

std::string TomlEntry::text() const {
  if (const auto* string = value.as_string()) return string->get();
  if (const auto* integer = value.as_integer()) return std::to_string(integer->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  if (const auto* boolean = value.as_boolean()) return boolean->get() ? "on" : "off";
  refuse("expected one word or number");
}

std::vector<std::string> TomlEntry::texts() const {
  if (!value.is_array()) return {text()};
  std::vector<std::string> list;
  for (const toml::node& element : *value.as_array()) {
    list.push_back(TomlEntry{key, element, origin}.text());
  }
  return list;
}

std::vector<const toml::table*> TomlEntry::tables() const {
  if (value.is_table()) return {value.as_table()};
  if (!value.is_array_of_tables()) refuse("expected a table");
  std::vector<const toml::table*> list;
  for (const toml::node& element : *value.as_array()) list.push_back(element.as_table());
  return list;
}

void TomlEntry::refuse(std::string_view reason) const {
  throw UserError("{}: {}: {}", origin, key, reason);
}

void TomlEntry::refuse_unknown(const std::vector<std::string>& known_keys) const {
  throw UserError("{}: unknown key {}{}", origin, excerpt(key), suggestion(key, known_keys));
}

std::vector<TomlEntry> entries_of(const toml::table& table) {
  std::vector<std::pair<const toml::key*, const toml::node*>> pairs;
  for (const auto& [key, value] : table) pairs.emplace_back(&key, &value);
  std::ranges::sort(pairs, [](const auto& a, const auto& b) {
    return a.first->source().begin < b.first->source().begin;
  });
  std::vector<TomlEntry> entries;
  std::set<std::string> seen;
  for (const auto& [key, value] : pairs) {
    std::string name = lower_case(trim(key->str()));
    std::ranges::replace(name, '_', '-');
    entries.push_back({name, *value, origin_of(key->source())});
    if (!seen.insert(name).second) entries.back().refuse("given twice");
  }
  return entries;
}

}  // namespace shmlab
