#include "config/files/psql_output.hpp"

#include <algorithm>
#include <array>

namespace shmlab {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr size_t npos = std::string_view::npos;

bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }

bool is_ruler(std::string_view line) {
  return line.find_first_not_of("-+|: ") == npos && line.find("---") != npos;
}

// "(2 rows)", "(2개 행)" or "(řádek: 2)", but not a page such as "(0,1)" or "(block 7)".
bool is_row_count(std::string_view line) {
  if (!line.starts_with('(') || !line.ends_with(')')) return false;
  const size_t start = line.find_first_of(digits);
  if (start == npos) return false;
  const std::string_view after = line.substr(line.find_first_not_of(digits, start));
  if (after.find_first_of("0123456789,") != npos) return false;
  if (start > 1) return after == ")" && line.substr(0, start).ends_with(": ");
  return after.size() > 2 && (after.front() == ' ' || !is_ascii(after.front()));
}

// A word, a colon, a number with three decimals and its unit: "Temps : 1234,567 ms (00:01,235)".
bool is_timing(std::string_view line) {
  const size_t start = line.find_first_of("0123456789,;|\t");
  if (start == npos) return false;
  const std::string_view label = line.substr(0, line.find_last_not_of(' ', start - 1) + 1);
  if (!label.ends_with(':') && !label.ends_with("：")) return false;
  const size_t point = line.find_first_not_of(digits, start);
  if (point == npos || point == start || (line[point] != '.' && line[point] != ',')) return false;
  if (line.find_first_not_of(digits, point + 1) != point + 4) return false;
  const std::string_view rest = line.substr(point + 4);
  const std::string_view unit = rest.substr(0, rest.ends_with(')') ? rest.find(" (") : npos);
  return unit == " ms" || (unit.size() > 1 && unit.rfind(' ') == 0 && !is_ascii(unit[1]));
}

bool is_prompt(std::string_view first_word) {
  constexpr std::array endings = {"=#", "=>", "-#", "=*#", "=*>"};
  return first_word.find_first_of(",;|\t") == npos &&
         std::ranges::any_of(endings, [&](const char* end) { return first_word.ends_with(end); });
}

}  // namespace

bool is_psql_decoration(std::string_view line) {
  if (line.front() == '(') return is_row_count(line);
  if (line.front() == '\xE2' && is_ruler(with_ascii_borders(line))) return true;
  if (std::string_view("-+|:").find(line.front()) != npos) return is_ruler(line);
  const std::string_view word = line.substr(0, line.find(' '));
  if ((word.ends_with('#') || word.ends_with('>')) && is_prompt(word)) return true;
  return word.size() < line.size() && is_timing(line);
}

bool is_psql_record_mark(std::string_view line) {
  return line.find("[ RECORD 1 ]") != npos || line.starts_with("* Record 1");
}

std::string with_ascii_borders(std::string_view line) {
  std::string plain;
  while (!line.empty()) {
    const std::string_view next = line.substr(0, 3);
    const bool is_border = next >= "\u2500" && next <= "\u257F" && next.size() == 3;
    const bool is_upright = next == "│" || next == "┃" || next == "║";
    plain += is_upright ? '|' : is_border ? '-' : line.front();
    line.remove_prefix(is_border ? next.size() : 1);
  }
  return plain;
}

}  // namespace shmlab
