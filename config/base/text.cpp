#include "config/base/text.hpp"

#include <algorithm>
#include <cctype>

namespace shmlab {
namespace {

// Edit distance, with a swap of neighbours counted as one slip.
size_t slips_between(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> cost(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr size_t longest_name = 64;  // Bounds the work on absurd input.
  const std::string typed = lower_case(word.substr(0, longest_name));
  const std::string* best = nullptr;
  size_t best_slips = std::max<size_t>(2, typed.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    size_t slips = slips_between(typed, candidate);
    if (typed.size() >= 3 && candidate.starts_with(typed)) slips = std::min<size_t>(slips, 2);
    if (slips < best_slips && slips < candidate.size()) {
      best = &candidate;
      best_slips = slips;
    }
  }
  return best != nullptr ? "; did you mean '" + *best + "'?" : "";
}

std::string printable(std::string_view text) {
  std::string line(text);
  for (size_t i = 0; i < line.size(); ++i) {
    const auto byte = static_cast<unsigned char>(line[i]);
    if (byte < ' ' || byte == 0x7f) line[i] = std::isspace(byte) != 0 ? ' ' : '?';
    // UTF-8 spells a second range of control characters as C2 80 to C2 9F.
    if (i > 0 && line[i - 1] == '\xc2' && byte >= 0x80 && byte < 0xa0) line[i - 1] = line[i] = '?';
  }
  return line;
}

std::vector<std::string> split_outside(std::string_view text, char separator,
                                       std::string_view quotes) {
  std::vector<std::string> pieces;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (quotes.find(text[at]) != quotes.npos) {
      if (const size_t closing = text.find(text[at], at + 1); closing != text.npos) at = closing;
    } else if (text[at] == separator) {
      pieces.emplace_back(trim(text.substr(start, at - start)));
      start = at + 1;
    }
  }
  pieces.emplace_back(trim(text.substr(start)));
  return pieces;
}

}  // namespace shmlab
