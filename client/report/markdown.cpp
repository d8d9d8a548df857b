#include <algorithm>
#include <cctype>

#include "client/report/document.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::string escaped(std::string_view raw) {
  const std::string text = " " + printable(trim(raw)) + " ";
  std::string safe;
  for (size_t i = 1; i + 1 < text.size(); ++i) {
    const char c = text[i];
    const bool in_word = is_alphanumeric(text[i - 1]) && is_alphanumeric(text[i + 1]);
    const bool makes_link = (c == ':' && text[i + 1] == '/') || (c == '.' && text[i - 1] == 'w');
    if (c == '<' || c == '>' || c == '&') {
      safe += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (std::string_view("\\`*[]|#~$@").find(c) != std::string_view::npos || makes_link ||
        (c == '_' && !in_word)) {
      safe += '\\';
    }
    safe += c;
  }
  return safe;
}

// At the start of a line, a few more characters would begin a list or a rule.
std::string escaped_line(std::string_view raw) {
  std::string line = escaped(raw);
  const size_t mark = line.find_first_not_of("0123456789");
  const std::string_view marks = mark == 0 ? "-+=" : ".)";
  if (mark != line.npos && marks.find(line[mark]) != marks.npos) line.insert(mark, "\\");
  return line;
}

std::string fenced(const std::string& lines) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : lines) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  Document inner;
  inner.preformatted(lines);
  return fence + "text\n" + as_text(inner) + fence + "\n";
}

std::string table_of(const Table& table) {
  std::string headings = "|";
  std::string rule = "|";
  for (const Column& column : table.columns) {
    if (column.kind == Column::bar) continue;
    headings += " " + escaped(column.heading) + " |";
    rule += column.kind == Column::number ? " ---: |" : " --- |";
  }
  std::string text = table.caption.empty() ? "" : escaped_line(table.caption) + ":\n\n";
  text += headings + "\n" + rule + "\n";
  for (const auto& row : table.rows) {
    text += "|";
    for (size_t i = 0; i < row.size(); ++i) {
      if (table.columns[i].kind != Column::bar)
        text += " " + escaped(row[i].text + " " + row[i].aside) + " |";
    }
    text += "\n";
  }
  return text;
}

}  // namespace

std::string as_markdown(const Document& document) {
  std::string text;
  for (const Block& block : document.blocks) {
    const std::string& words = block.content.text;
    const bool first = text.empty();
    if (!first) text += "\n";
    switch (block.kind) {
      case Block::heading:
        text += (first ? "# " : "## ") + escaped(words) + "\n";
        break;
      case Block::list:
        if (!words.empty()) text += escaped_line(words) + "\n\n";
        for (const std::string& item : block.items) text += "- " + escaped_line(item) + "\n";
        break;
      case Block::paragraph:
      case Block::note:
        text += escaped_line(words) + "\n";
        break;
      case Block::warning:
        text += "> \\* Warning: " + escaped(words) + "\n";
        break;
      case Block::preformatted:
      case Block::command:
        text += fenced(words);
        break;
      case Block::table:
        text += table_of(block.cells);
        break;
    }
  }
  return text;
}

}  // namespace shmlab
