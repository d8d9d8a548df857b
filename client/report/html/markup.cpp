#include "client/report/html/markup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>
#include <sstream>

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

std::string cell_of(std::string_view tag, const Column& column, const Cell& cell,
                    size_t aside_width) {
  if (column.kind == Column::bar) return "";  // The charts do this better.
  constexpr size_t unwrapped_max = 32;
  const char* layout = column.kind == Column::number      ? "number"
                       : cell.text.size() > unwrapped_max ? "long"
                                                          : "";
  const std::string classes = fmt::format("{} {}", layout, class_of(cell.tone));
  const std::string aside = cell.aside.empty() ? "" : " " + escaped(cell.aside);
  return fmt::format("{}{}{}</{}>", opening(tag, trim(classes)), escaped(printable(cell.text)),
                     aside_width == 0
                         ? ""
                         : fmt::format("<span class=\"aside\" style=\"min-width: {}ch\">{}</span>",
                                       aside_width + 1, aside),
                     tag);
}

// All of a row's keys are one cell, which stays in view while the table is scrolled.
std::string keys_of(std::span<const Cell> keys, const std::vector<size_t>& widths) {
  constexpr size_t aligned_max = 24;
  std::string text;
  for (size_t i = 0; i < keys.size(); ++i) {
    const size_t width = i + 1 < keys.size() ? std::min(widths[i], aligned_max) + 2 : 0;
    text += fmt::format("<span style=\"min-width: {}ch\">{}</span> ", width,
                        escaped(printable(keys[i].text)));
  }
  return keys.empty() ? "" : "<th class=\"key\">" + text + "</th>";
}

std::string table_of(const Table& table) {
  const size_t key_count = std::ranges::count(table.columns, Column::key, &Column::kind);
  std::vector<Cell> headings;
  std::vector<size_t> widths;  // Of keys, and of the other columns' asides.
  for (const Column& column : table.columns) {
    const size_t i = headings.size();
    headings.emplace_back(column.heading);
    widths.push_back(i < key_count ? column.heading.size() : 0);
    for (const auto& row : table.rows)
      widths[i] = std::max(widths[i], (i < key_count ? row[i].text : row[i].aside).size());
  }
  const auto row_of = [&](const std::vector<Cell>& row, bool is_heading) {
    std::string text = "<tr>" + keys_of(std::span(row).first(key_count), widths);
    for (size_t i = key_count; i < row.size(); ++i)
      text +=
          cell_of(is_heading ? "th" : "td", table.columns[i], row[i], is_heading ? 0 : widths[i]);
    return text + "</tr>\n";
  };
  // It takes the focus so that a keyboard can scroll it.
  std::string text =
      element("p", table.caption, "caption") + "<div class=\"table\" tabindex=\"0\"><table>\n";
  if (std::ranges::any_of(headings, [](const Cell& cell) { return !cell.text.empty(); }))
    text += "<thead>" + row_of(headings, true) + "</thead>\n";
  for (const auto& row : table.rows) text += row_of(row, false);
  return text + "</table></div>\n";
}

// Each line is an element, so that on a phone it can wrap with an indent.
std::string lines_of(const std::string& text) {
  std::string lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines += "<span>" + escaped(printable(line)) + "</span>";
  return "<pre class=\"lines\">" + lines + "</pre>\n";
}

std::string list_of(const Block& block) {
  std::string items;
  for (const std::string& item : block.items) items += element("li", item);
  return element("p", block.content.text) + "<ul>\n" + items + "</ul>\n";
}

std::string markup_of(const Block& block) {
  const std::string& text = block.content.text;
  switch (block.kind) {
    case Block::heading:
      return element("h3", text);
    case Block::list:
      return list_of(block);
    case Block::command:
      return element("pre", text);
    case Block::paragraph:
    case Block::note:
      return element("p", text, class_of(block.content.tone));
    case Block::warning:
      return element("p", "* Warning: " + text, "warning");
    case Block::preformatted:
      return lines_of(text);
    case Block::table:
      return table_of(block.cells);
  }
  return "";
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
  for (const Block& block : document.blocks) text += markup_of(block);
  return text;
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
