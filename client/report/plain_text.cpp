#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <utility>

#include "client/report/document.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr size_t gap = 2;

// fmt pads by display width, so the padding that it adds gives that width away.
size_t width_of(std::string_view text) {
  const size_t room = 2 * text.size() + 1;
  return room + text.size() - fmt::formatted_size("{:{}}", text, room);
}

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

// Breaks at spaces, and inside a word only if it is longer than a line.
std::vector<std::string> wrap(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  while (text.size() > width) {
    size_t end = 0;
    for (size_t used = 0; end < text.size();) {
      size_t next = end + 1;
      while (next < text.size() && continues_character(text[next])) ++next;
      used += next == end + 1 ? 1 : width_of(text.substr(end, next - end));
      if (used > width && end > 0) break;
      end = next;
    }
    if (end == text.size()) break;
    const size_t space = text.rfind(' ', end);
    if (space != text.npos && space > 0) end = space;
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
  }
  if (!text.empty() || lines.empty()) lines.emplace_back(text);
  return lines;
}

// Figures line up on the right, and what stands after them on the left.
Table with_asides_joined(Table table) {
  for (size_t column = 0; column < table.columns.size(); ++column) {
    size_t widest = 0;
    for (const auto& row : table.rows) widest = std::max(widest, row[column].aside.size());
    for (auto& row : table.rows) {
      if (widest > 0) row[column].text += fmt::format(" {:{}}", row[column].aside, widest);
    }
  }
  return table;
}

// A heading may wrap, so only its longest word counts.
std::vector<size_t> widths_of(const Table& table) {
  std::vector<size_t> widths(table.columns.size(), 1);
  for (size_t i = 0; i < widths.size(); ++i) {
    for (const std::string& word : split_outside(printable(table.columns[i].heading), ' '))
      widths[i] = std::max(widths[i], width_of(word));
    for (const auto& row : table.rows)
      widths[i] = std::max(widths[i], width_of(printable(row.at(i).text)));
  }
  return widths;
}

// A flag stays on one line with its value, and a shell still reads it all as one command.
std::vector<std::string> wrap_command(std::string_view command, size_t width) {
  constexpr std::string_view goes_on = " \\";
  std::vector<std::string> pieces;
  for (const std::string& word : split_outside(command, ' ', "'")) {
    const bool awaits_value = !pieces.empty() && pieces.back().starts_with("--") &&
                              pieces.back().find(' ') == std::string::npos;
    if (pieces.empty() || word.starts_with("--") ||
        (!awaits_value && width_of(pieces.back() + word) + 2 * goes_on.size() >= width)) {
      pieces.push_back(word);
    } else {
      pieces.back() += " " + word;
    }
  }
  std::vector<std::string> lines = {pieces.front()};
  for (const std::string& piece : std::span(pieces).subspan(1)) {
    if (width_of(lines.back() + piece) + goes_on.size() < width) {
      lines.back() += " " + piece;
    } else {
      lines.back() += goes_on;
      lines.push_back("  " + piece);
    }
  }
  return lines;
}

class Page {
 public:
  Page(size_t width, bool colour) : page_width_(width), colour_(colour) {}

  std::string take() { return std::move(text_); }

  void add(const Block& block) {
    const Cell& content = block.content;
    const Block::Kind before = std::exchange(last_kind_, block.kind);
    if (block.kind == Block::table) return add_table(with_asides_joined(block.cells));
    if (block.kind == Block::note) return void(add_wrapped(content));
    if (block.kind == Block::warning) return void(add_wrapped(content, "* "));
    const bool goes_with_last = block.kind == Block::command
                                    ? before == Block::paragraph || before == Block::command
                                    : before == Block::heading && block.kind == Block::paragraph;
    if (!goes_with_last) begin_block();
    if (block.kind == Block::command)
      return add_lines(join(wrap_command(printable(content.text), page_width_), "\n"));
    if (block.kind == Block::preformatted) return add_lines(content.text);
    const size_t longest = content.text.empty() ? 0 : add_wrapped(content);
    if (block.kind == Block::heading) text_ += std::string(longest, '=') + "\n";
    for (const std::string& item : block.items) add_wrapped(item, "- ");
  }

 private:
  using Part = std::vector<size_t>;  // Column numbers.

  void begin_block() { text_ += text_.empty() ? "" : "\n"; }

  // Gives the width of the longest line.
  size_t add_wrapped(const Cell& words, std::string bullet = "") {
    size_t longest = 0;
    for (const std::string& line : wrap(printable(words.text), page_width_ - bullet.size())) {
      text_ += std::exchange(bullet, std::string(bullet.size(), ' '));
      text_ += toned(line, words.tone) + "\n";
      longest = std::max(longest, width_of(line));
    }
    return longest;
  }

  void add_lines(std::string_view lines) {
    while (!lines.empty()) {
      const size_t end = std::min(lines.find('\n'), lines.size());
      text_ += printable(lines.substr(0, end)) + "\n";
      lines.remove_prefix(std::min(end + 1, lines.size()));
    }
  }

  std::string toned(const std::string& text, Tone tone) const {
    constexpr std::array codes = {0, 32, 31, 2, 1};
    if (!colour_ || tone == Tone::plain || text.empty()) return text;
    return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<size_t>(tone)), text);
  }

  size_t width(const Part& part) const {
    size_t total = 0;
    for (const size_t column : part) total += widths_[column] + (total > 0 ? gap : 0);
    return total;
  }

  void squeeze(const Part& part, size_t room) {
    while (width(part) > room) {
      size_t& widest =
          widths_[*std::ranges::max_element(part, {}, [&](size_t i) { return widths_[i]; })];
      if (widest == 1) return;
      widest = std::min(widest - 1, room);
    }
  }

  // Each part of a table that is too wide repeats the key columns. Text wraps before that happens.
  std::vector<Part> split(const Table& table) {
    Part all(widths_.size());
    std::iota(all.begin(), all.end(), 0);
    const auto is = [&](Column::Kind kind) {
      return [&table, kind](size_t i) { return table.columns[i].kind == kind; };
    };
    if (width(all) <= page_width_) return {all};
    const Part keys(all.begin(), std::ranges::find_if_not(all, is(Column::key)));
    squeeze(keys, page_width_ * 5 / 9);
    std::vector<Part> parts = {keys};
    for (size_t column = keys.size(); column < all.size(); ++column) {
      if (is(Column::bar)(column)) continue;
      constexpr size_t wrapped_min = 24;
      const size_t needed =
          is(Column::text)(column) ? std::min(widths_[column], wrapped_min) : widths_[column];
      const bool full = width(parts.back()) + gap + needed > page_width_;
      if (parts.back() != keys && (full || table.columns[column].starts_part))
        parts.push_back(keys);
      widths_[column] =
          std::min(widths_[column],
                   page_width_ - gap - std::min(width(parts.back()), page_width_ - gap - 1));
      parts.back().push_back(column);
    }
    for (Part& part : parts) {
      const auto before = std::ranges::find_if(part, [&](size_t i) {
        return i + 1 < all.size() && is(Column::bar)(i + 1) &&
               width(part) + gap + widths_[i + 1] <= page_width_;
      });
      if (before != part.end()) part.insert(before + 1, *before + 1);
    }
    return parts;
  }

  void add_row(const Table& table, const Part& part, const std::vector<Cell>& row, bool heading) {
    std::vector<std::vector<std::string>> cells;
    size_t height = 0;
    for (const size_t column : part) {
      cells.push_back(wrap(printable(row[column].text), widths_[column]));
      height = std::max(height, cells.back().size());
    }
    for (auto& lines : cells) {
      lines.insert(heading ? lines.begin() : lines.end(), height - lines.size(), "");
    }
    for (size_t level = 0; level < height; ++level) {
      std::string line;
      for (size_t i = 0; i < part.size(); ++i) {
        const size_t room = widths_[part[i]];
        const std::string padding(room - std::min(room, width_of(cells[i][level])), ' ');
        const std::string text = toned(cells[i][level], row[part[i]].tone);
        line += table.columns[part[i]].kind == Column::number ? padding + text : text + padding;
        line.append(gap, ' ');
      }
      text_ += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
    }
  }

  void add_table(const Table& table) {
    widths_ = widths_of(table);
    std::vector<Cell> headings;
    for (const Column& column : table.columns) headings.emplace_back(column.heading, Tone::strong);
    const bool headed =
        std::ranges::any_of(headings, [](const Cell& cell) { return !cell.text.empty(); });
    std::string caption = table.caption;
    for (const Part& part : split(table)) {
      for (const size_t column : part) {
        if (table.columns[column].kind == Column::key) continue;
        const size_t unwrapped = std::max(widths_[column], width_of(headings[column].text));
        if (width(part) + unwrapped - widths_[column] <= page_width_) widths_[column] = unwrapped;
      }
      begin_block();
      if (!caption.empty()) add_wrapped(std::exchange(caption, "") + ":");
      if (headed) add_row(table, part, headings, true);
      if (headed && table.caption.empty())
        text_ += toned(std::string(width(part), '-'), Tone::faint) + "\n";
      for (const auto& row : table.rows) add_row(table, part, row, false);
    }
  }

  size_t page_width_;
  bool colour_;
  std::string text_;
  Block::Kind last_kind_ = Block::heading;
  std::vector<size_t> widths_;  // Of the table in hand.
};

}  // namespace

size_t text_width(const Table& table) {
  const std::vector<size_t> widths = widths_of(with_asides_joined(table));
  return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1));
}

std::string as_text(const Document& document, bool colour) {
  Page page(document.width, colour);
  for (const Block& block : document.blocks) page.add(block);
  return page.take();
}

}  // namespace shmlab
