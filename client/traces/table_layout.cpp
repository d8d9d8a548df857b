#include "client/traces/table_layout.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "client/traces/column_names.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Rows = std::vector<CsvRow>;

constexpr size_t heading_rows_max = 20;
constexpr std::string_view digits = "0123456789";

std::string_view cell(const CsvRow& row, size_t column) {
  return column < row.fields.size() ? std::string_view(row.fields[column]) : "";
}

bool is_number(std::string_view text) { return whole_number(text).has_value(); }
bool has_digit(std::string_view text) { return text.find_first_of(digits) != text.npos; }
bool has_blank(std::string_view text) { return text.find_first_of(" \t") != text.npos; }

// A number of any kind, a time or a date.
bool is_figure(std::string_view text) {
  return is_number(text) ||
         (has_digit(text) && text.find_first_not_of("0123456789+-.,:/ TZ") == text.npos);
}

// Such as "12x" or "-5": more likely a damaged page than a header.
bool starts_as_number(std::string_view text) {
  return text.find_first_of(digits) == (text.find_first_of("+-") == 0 ? 1 : 0) && !has_blank(text);
}

bool is_missing_value(std::string_view text) {
  constexpr std::array<std::string_view, 9> spellings = {"nan",  "inf", "infinity", "na",  "n/a",
                                                         "null", "\\n", "none",     "#n/a"};
  return std::ranges::count(spellings, lower_case(text)) > 0 ||
         (text.starts_with('#') && text.ends_with('!'));
}

// How the filled cells of one column divide.
struct Census {
  size_t matching = 0;
  size_t leading = 0;  // Others, above the first that matches.
  size_t stray = 0;    // Others, below it.

  Census(const Rows& rows, size_t column, bool (*matches)(std::string_view)) {
    for (const CsvRow& row : rows) {
      const std::string_view text = cell(row, column);
      if (!text.empty()) ++(matches(text) ? matching : matching == 0 ? leading : stray);
    }
  }

  bool all_below_headings() const { return matching > 0 && stray == 0 && matching >= leading; }
  bool mostly() const {
    return all_below_headings() || matching > leading + stray ||
           (leading == 0 && matching > 0 && matching == stray);
  }
};

size_t usual_width(const Rows& rows) {
  std::map<size_t, size_t> rows_of_width;
  size_t usual = 0;
  for (const CsvRow& row : rows) {
    const size_t width = width_of(row.fields);
    if (++rows_of_width[width] >= rows_of_width[usual]) usual = width;
  }
  return usual;
}

size_t filled_count(const CsvRow& row) {
  return row.fields.size() - static_cast<size_t>(std::ranges::count(row.fields, ""));
}

// The likeliest header, for messages: the first of the fullest rows.
const CsvRow& fullest_row(const Rows& rows) {
  const size_t width = usual_width(rows);
  const auto found =
      std::ranges::find_if(rows, [&](const CsvRow& row) { return width_of(row.fields) == width; });
  return *found;
}

std::string listing(const CsvRow& row) {
  constexpr size_t shown_max = 20;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(row.fields.size(), shown_max); ++i) {
    shown.push_back(fmt::format("{} {}", i + 1, excerpt(row.fields[i])));
  }
  return join(shown) + (row.fields.size() > shown_max ? ", ..." : "");
}

// With no trace-column there must be only one to choose.
size_t only_column(const Rows& rows, const TextInput& input) {
  std::vector<size_t> filled;
  const size_t width = usual_width(rows);
  for (size_t column = 0; column + 1 < width; ++column) {
    const auto empty =
        std::ranges::count_if(rows, [&](const CsvRow& row) { return cell(row, column).empty(); });
    if (2 * static_cast<size_t>(empty) < rows.size()) filled.push_back(column);
  }
  if (filled.empty()) return width - 1;

  const CsvRow& header = fullest_row(rows);
  throw input.error(header.line,
                    fmt::format("there are {} columns ({}); say which holds the page with "
                                "--trace-column, by name or number, or take whole lines as pages "
                                "with --trace-format text",
                                width, listing(header)));
}

// A row of text with fewer cells than the table, such as "Exported, 2024".
bool is_short_title(const CsvRow& row, size_t width) {
  return filled_count(row) < width && !row.fields.front().empty() && !is_figure(row.fields.front());
}

// The row above the requests that holds this name, if any.
const CsvRow* header_naming(const Rows& rows, std::string_view name) {
  const CsvRow* header = nullptr;
  const size_t width = usual_width(rows);
  for (size_t i = 0; i < std::min(rows.size(), heading_rows_max); ++i) {
    const CsvRow& row = rows[i];
    if (row.column_named(name) && (!header || filled_count(row) > filled_count(*header))) {
      header = &row;
    }
    const bool is_request = width_of(row.fields) == width && is_figure(row.fields.front());
    if (is_request || (header && width_of(header->fields) >= width)) break;
  }
  return header;
}

size_t named_column(const CsvRow& header, const std::string& name, const TextInput& input) {
  std::vector<size_t> columns = header.columns_named(name);
  if (columns.empty()) {
    throw input.error(header.line,
                      fmt::format("no column is named {} (there are {}){}", excerpt(name),
                                  listing(header), suggestion(name, header.fields)));
  }
  if (std::ranges::count(header.fields, name) > 0) {
    std::erase_if(columns, [&](size_t column) { return header.fields[column] != name; });
  }
  if (columns.size() > 1) {
    throw input.error(header.line,
                      fmt::format("columns {} and {} are both named {}; give the column's number",
                                  columns[0] + 1, columns[1] + 1, excerpt(name)));
  }
  return columns.front();
}

// The parts of a page's name, each a column's name or number. None if the table must tell.
std::vector<std::string> parts_wanted(const Rows& rows, const TableOptions& options) {
  std::vector<std::string> parts;
  if (options.column.empty()) {
    const CsvRow* header = header_naming(rows, tag_column_names.back());
    if (header == nullptr || !header->column_named("relfilenode")) return parts;
    for (const std::string_view name : tag_column_names) {
      if (header->column_named(name)) parts.emplace_back(name);
    }
    return parts;
  }
  if (header_naming(rows, options.column) != nullptr) return {options.column};
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = options.column.find('+', start);
    parts.emplace_back(trim(std::string_view(options.column).substr(start, end - start)));
    if (parts.back().empty()) {
      throw UserError("trace-column: {} lacks a column beside its '+'", excerpt(options.column));
    }
  }
  return parts;
}

// A header may have been made a comment, for programs that know no headers.
void add_commented_header(Rows& rows, CsvReader& csv, const TableOptions& options) {
  const std::optional<CsvRow> comment = csv.commented_header(usual_width(rows));
  if (!comment || std::ranges::any_of(comment->fields, is_figure)) return;
  const auto below = std::ranges::upper_bound(rows, comment->line, {}, &CsvRow::line);
  if (below == rows.end() || (below != rows.begin() && comment->fields.size() == 1)) return;
  const std::string name = options.column.substr(0, options.column.find('+'));
  const bool is_wanted = comment->column_named(name) && header_naming(rows, name) == nullptr;
  const bool is_lacking =
      comment->fields.size() > 1 && std::ranges::any_of(below->fields, is_figure);
  if (is_wanted || is_lacking) rows.insert(below, *comment);
}

void refuse_snapshot(const Rows& rows, const TextInput& input) {
  const CsvRow* header = header_naming(rows, tag_column_names.back());
  if (header && (header->column_named("usagecount") || header->column_named("bufferid"))) {
    throw input.error(header->line,
                      "pg_buffercache is a snapshot with no order in time; give it as --preload");
  }
}

// Tells headings from requests when no name points to the header.
class HeadingTest {
 public:
  HeadingTest(const Rows& rows, size_t column, bool numeric, const TableOptions& options)
      : rows_(rows), column_(column), options_(options) {
    for (size_t other = 0, width = usual_width(rows); other < width; ++other) {
      if (other == column && options.words) continue;
      if ((other == column && numeric) || Census(rows, other, is_figure).all_below_headings()) {
        figure_columns_.push_back(other);
      }
    }
  }

  // Whether only the look of the page's own cell can tell.
  bool is_guess() const { return figure_columns_.empty(); }

  bool operator()(const CsvRow& row) const {
    const std::string_view page = cell(row, column_);
    if (starts_as_number(page) || is_missing_value(page)) return false;
    if (is_guess()) return page.empty() || (!options_.words && stands_out(page));
    return std::ranges::none_of(figure_columns_,
                                [&](size_t column) { return is_figure(cell(row, column)); });
  }

 private:
  // Among words, a heading never comes again, and is a column's name or unlike all the others.
  bool stands_out(std::string_view word) const {
    constexpr size_t telling_rows = 20;
    const auto same = [&](const CsvRow& row) { return cell(row, column_) == word; };
    if (std::ranges::count_if(rows_, same) > 1) return false;
    if (names_a_page(word)) return true;
    const Census unbroken(rows_, column_, [](std::string_view text) { return !has_blank(text); });
    if (has_blank(word) && unbroken.all_below_headings()) return true;
    const Census with_digits(
        rows_, column_, [](std::string_view text) { return has_digit(text) && !has_blank(text); });
    return !has_digit(word) && with_digits.all_below_headings() &&
           with_digits.matching >= telling_rows;
  }

  const Rows& rows_;
  size_t column_;
  const TableOptions& options_;
  std::vector<size_t> figure_columns_;
};

size_t count_headings(const Rows& rows, size_t column, const HeadingTest& is_heading) {
  const size_t width = usual_width(rows);
  size_t count = 0;
  for (size_t i = 0; i < std::min(rows.size(), heading_rows_max); ++i) {
    // Below what is plainly the header, a word is a bad line.
    if (count > 0 && width_of(rows[count - 1].fields) == width &&
        names_a_page(cell(rows[count - 1], column)) && !names_a_page(cell(rows[i], column))) {
      break;
    }
    if (is_heading(rows[i])) {
      count = i + 1;
    } else if (!is_short_title(rows[i], width)) {
      break;
    }
  }
  return count;
}

size_t numbered_column(const Rows& rows, uint64_t number, const TextInput& input) {
  const auto holds_it = [&](const CsvRow& row) { return number <= row.fields.size(); };
  if (number >= 1 && std::ranges::any_of(rows, holds_it)) return number - 1;
  const CsvRow& row = fullest_row(rows);
  throw input.error(row.line,
                    fmt::format("there is no column {} (there are {})", number, listing(row)));
}

// Sets the layout's columns. Gives the number of heading rows if a name shows the header, or 0.
size_t find_columns(TableLayout& layout, const Rows& rows, const TableOptions& options,
                    const TextInput& input) {
  std::vector<std::string> wanted = parts_wanted(rows, options);
  if (wanted.empty()) wanted = {std::to_string(only_column(rows, input) + 1)};
  if (!options.size_column.empty()) wanted.push_back(options.size_column);
  const CsvRow* header = nullptr;
  std::vector<size_t> columns;
  for (const std::string& each : wanted) {
    const std::optional<uint64_t> number = whole_number(each);
    if (!number && header == nullptr) header = header_naming(rows, each);
    const size_t column = number ? numbered_column(rows, *number, input)
                                 : named_column(header ? *header : fullest_row(rows), each, input);
    if (std::ranges::count(columns, column) > 0) {
      throw UserError("trace-column and trace-size-column give column {} twice", column + 1);
    }
    columns.push_back(column);
  }
  if (!options.size_column.empty()) {
    layout.size_column = columns.back();
    columns.pop_back();
  }
  layout.column = columns.back();
  layout.outer_columns.assign(columns.begin(), columns.end() - 1);
  return header == nullptr ? 0 : static_cast<size_t>(header - rows.data()) + 1;
}

// Sizes, or pages that look like offsets, mean that one request may be several pages.
void note_unused_sizes(const TableLayout& layout, const Rows& body, const TextInput& input,
                       Notes& notes) {
  constexpr uint64_t sector_bytes = 512;
  const auto is_offset = [&](const CsvRow& row) {
    return whole_number(cell(row, layout.column)).value_or(1) % sector_bytes == 0;
  };
  const auto size = std::ranges::find_if(layout.header, names_a_size);
  const bool has_offsets =
      layout.columns_min > 1 && body.size() > 2 && std::ranges::all_of(body, is_offset);
  if (layout.size_column || (size == layout.header.end() && !has_offsets)) return;
  notes.push_back(fmt::format(
      "{}: each row counts as one page, whatever its size; if column {} is an offset, give "
      "--trace-size-column{}",
      input.name(), layout.column + 1, size == layout.header.end() ? "" : " " + excerpt(*size)));
}

}  // namespace

TableLayout layout_of(CsvReader& csv, const TableOptions& options, Notes& notes) {
  Rows rows = csv.preview();
  std::erase_if(
      rows, [](const CsvRow& row) { return width_of(row.fields) == 0 || is_marker(row.fields); });
  if (rows.empty()) return {};
  add_commented_header(rows, csv, options);
  refuse_snapshot(rows, csv.input());

  TableLayout layout;
  size_t heading_count = find_columns(layout, rows, options, csv.input());
  const bool named = heading_count > 0;
  const Rows body(rows.begin() + static_cast<ptrdiff_t>(heading_count), rows.end());
  layout.numeric = !options.words && Census(body, layout.column, is_number).mostly();
  if (!named) {
    const HeadingTest is_heading(rows, layout.column, layout.numeric, options);
    heading_count = count_headings(rows, layout.column, is_heading);
    // In one column, nothing tells a title and a header from a header and a bad line.
    const bool doubtful = heading_count > 1 && usual_width(rows) == 1 &&
                          !names_a_page(cell(rows[heading_count - 1], 0));
    for (size_t i = 0; i < heading_count && (is_heading.is_guess() || doubtful); ++i) {
      notes.push_back(fmt::format("{}: line {}, {}, is taken as a heading and not as a page",
                                  csv.input().name(), rows[i].line, excerpt(join(rows[i].fields))));
    }
    if (heading_count == 0 && is_heading.is_guess() && usual_width(rows) > 1) {
      notes.push_back(fmt::format(
          "{}: line {} is taken as a request; if it is a header, give --trace-column its name",
          csv.input().name(), rows.front().line));
    }
  }

  if (heading_count > 0) {
    const CsvRow header = rows[heading_count - 1];
    layout.headings_end_line = header.line;
    layout.header = header.fields;
    rows.erase(rows.begin(), rows.begin() + static_cast<ptrdiff_t>(heading_count));
  }
  size_t last_used = std::max(layout.column, layout.size_column.value_or(0));
  for (const size_t column : layout.outer_columns) last_used = std::max(last_used, column);
  layout.columns_min = std::max(usual_width(rows), last_used + 1);
  // A header that is narrower than its rows, or wider where blanks separate, names other columns.
  if (named && csv.separator() == ' ')
    layout.columns_min = std::max(layout.header.size(), last_used + 1);
  layout.columns_max = std::max(named ? 0 : layout.columns_min, layout.header.size());
  if (csv.separator() == ' ') layout.columns_max = layout.columns_min;
  note_unused_sizes(layout, rows, csv.input(), notes);
  return layout;
}

}  // namespace shmlab
