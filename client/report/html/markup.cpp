#include "client/report/html/markup.hpp"

#include <fmt/format.h>

#include <array>

#include "client/report/html/assets.hpp"
#include "config/base/text.hpp"

namespace shmlab::html {
namespace {

std::string_view class_of(Tone tone) {
  constexpr std::array names = {"", "good", "bad", "faint", "strong"};
  return names.at(static_cast<size_t>(tone));
}

std::string opening(std::string_view tag, std::string_view classes) {
  return classes.empty() ? fmt::format("<{}>", tag)
                         : fmt::format("<{} class=\"{}\">", tag, classes);
}

std::string cell_of(std::string_view tag, const Column& column, const Cell& cell) {
  if (column.kind == Column::bar) return "";  // The charts do this better.
  constexpr size_t unwrapped_max = 32;
  const char* layout = column.kind == Column::number      ? "number"
                       : cell.text.size() > unwrapped_max ? "long"
                                                          : "";
  const std::string classes = fmt::format("{} {}", layout, class_of(cell.tone));
  return fmt::format("{}{}</{}>", opening(tag, trim(classes)), escaped(printable(cell.text)), tag);
}

std::string table_of(const Table& table) {
  std::string headings;
  bool has_headings = false;
  for (const Column& column : table.columns) {
    headings += cell_of("th", column, column.heading);
    has_headings |= !column.heading.empty();
  }
  // It takes the focus so that a keyboard can scroll it.
  std::string text = "<div class=\"table\" tabindex=\"0\"><table>\n";
  if (has_headings) text += "<thead><tr>" + headings + "</tr></thead>\n";
  for (const auto& row : table.rows) {
    text += "<tr>";
    for (size_t i = 0; i < row.size(); ++i) {
      const Column& column = table.columns[i];
      text += cell_of(column.kind == Column::key ? "th" : "td", column, row[i]);
    }
    text += "</tr>\n";
  }
  return text + "</table></div>\n";
}

std::string markup_of(const Block& block) {
  const std::string& text = block.content.text;
  switch (block.kind) {
    case Block::heading:
      return element("h3", text);
    case Block::paragraph:
      return element("p", text, class_of(block.content.tone));
    case Block::warning:
      break;  // They are gathered at the end.
    case Block::preformatted:
      return "<pre>" + escaped(as_text({{block}})) + "</pre>\n";
    case Block::table:
      return table_of(block.cells);
  }
  return "";
}

// The first is always in view, and the others unfold.
std::string markup_of(const std::vector<std::string>& warnings) {
  if (warnings.empty()) return "";
  if (warnings.size() == 1) return element("p", "Warning: " + warnings.front(), "warning");
  std::string text = element("summary", "Warning: " + warnings.front() + " (and others)");
  for (size_t i = 1; i < warnings.size(); ++i) text += element("p", warnings[i]);
  return "<details class=\"warning\">" + text + "</details>\n";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return safe;
}

std::string element(std::string_view tag, std::string_view text, std::string_view classes) {
  if (text.empty()) return "";
  return fmt::format("{}{}</{}>\n", opening(tag, classes), escaped(printable(text)), tag);
}

std::string markup_of(const Document& document) {
  std::string text;
  std::vector<std::string> warnings;
  for (const Block& block : document.blocks) {
    if (block.kind == Block::warning) warnings.push_back(block.content.text);
    text += markup_of(block);
  }
  return text + markup_of(warnings);
}

std::string page_of(std::string_view title, std::string_view body, bool has_charts) {
  const std::string scripts = has_charts
                                  ? fmt::format("<script>\n{}</script>\n<script>\n{}</script>\n",
                                                assets::chart_library, assets::script)
                                  : "";
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<link rel="icon" href="data:,">
{}<style>
{}</style>
</head>
<body>
{}{}</body>
</html>
)",
                     element("title", title), assets::style, body, scripts);
}

}  // namespace shmlab::html
