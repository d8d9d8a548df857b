#include "config/files/csv.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "config/base/text.hpp"
#include "config/files/psql_output.hpp"

namespace shmlab {
namespace {

constexpr size_t preview_rows = 1000;
constexpr size_t preview_bytes = 128 * kilobyte;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";  // Left within files joined by cat.
constexpr std::string_view no_break_space = "\xC2\xA0";

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view without_blanks(std::string_view field) {
  while (!field.empty()) {
    if (is_blank(field.back())) {
      field.remove_suffix(1);
    } else if (is_blank(field.front())) {
      field.remove_prefix(1);
    } else if (field.ends_with(no_break_space)) {
      field.remove_suffix(no_break_space.size());
    } else if (field.starts_with(no_break_space)) {
      field.remove_prefix(no_break_space.size());
    } else {
      break;
    }
  }
  return field;
}

inline std::string_view trimmed(std::string_view field) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  if (!field.empty() && is_visible(field.front()) && is_visible(field.back())) return field;
  return without_blanks(field);
}

bool holds_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_filler(std::string_view line) {
  if (!line.empty() && line.front() >= '0' && line.front() <= '9') return false;
  line = trimmed(line);
  const bool starts_word = !line.empty() && std::isalpha(static_cast<unsigned char>(line[0])) != 0;
  if (!starts_word && holds_only(line, " \t,;|\"")) return true;
  if (line.front() == '#') return line.size() == 1 || is_blank(line[1]) || line[1] == '#';
  return line.starts_with("```") || is_psql_decoration(line);
}

bool is_framed(const std::vector<CsvRow>& rows) {
  return std::ranges::all_of(rows, [](const CsvRow& row) {
    return row.fields.size() == 1 || (row.fields.front().empty() && row.fields.back().empty());
  });
}

// How many rows have the commonest width, or 0 unless most rows below the titles have several
// fields.
size_t agreement(const std::vector<CsvRow>& rows) {
  std::map<size_t, size_t> rows_of_width;
  size_t split_rows = 0;
  size_t most = 0;
  size_t titles = 0;
  for (const CsvRow& row : rows) {
    if (row.fields.size() < 2 && split_rows == 0) ++titles;
    if (row.fields.size() < 2) continue;
    ++split_rows;
    most = std::max(most, ++rows_of_width[row.fields.size()]);
  }
  return 2 * split_rows > rows.size() - (split_rows > 1 ? titles : 0) ? most : 0;
}

}  // namespace

std::vector<size_t> CsvRow::columns_named(std::string_view name) const {
  const std::string wanted = lower_case(name);
  std::vector<size_t> columns;
  for (size_t column = 0; column < fields.size(); ++column) {
    const std::string field = lower_case(fields[column]);
    if (field == wanted || (column == 0 && field == "#" + wanted)) columns.push_back(column);
  }
  return columns;
}

std::optional<size_t> CsvRow::column_named(std::string_view name) const {
  const std::vector<size_t> columns = columns_named(name);
  return columns.empty() ? std::nullopt : std::optional(columns.front());
}

CsvReader::CsvReader(TextInput& input) : CsvReader(input, no_separator) {
  for (const CsvRow& row : preview()) {
    if (is_psql_record_mark(row.fields.front()))
      throw input.error(row.line, expanded_layout_refusal);
  }
  size_t best = 0;
  // The comma loses a tie, since it is also the decimal mark in files that use the others.
  for (const auto& [candidate, boxed] : {std::pair('\t', false),
                                         {';', false},
                                         {'|', false},
                                         {'|', true},
                                         {',', false},
                                         {' ', false}}) {
    if (candidate == ' ' && best > 0) break;
    CsvReader trial(input, candidate);
    trial.boxed_ = boxed;
    const std::vector<CsvRow> rows = trial.preview();
    if (agreement(rows) <= best) continue;
    best = agreement(rows);
    separator_ = candidate;
    boxed_ = boxed;
    framed_ = candidate == '|' && is_framed(rows);
  }
}

// Takes the field that opens with the quote at `at`. Gives the position after its closing quote.
const char* CsvReader::split_quoted(const char* at, const char* end) {
  const char* const first = ++at;
  bool doubled = false;
  for (;; at += 2, doubled = true) {
    at = std::find(at, end, '"');
    if (at == end) return nullptr;
    if (at[1] != '"') break;
  }
  std::string_view field(first, at);
  if (doubled) {
    // Room for all that the row can hold, so that its earlier fields never move.
    if (unquoted_.empty()) unquoted_.reserve(static_cast<size_t>(end - first));
    const size_t start = unquoted_.size();
    for (const char* c = first; c < at; c += *c == '"' ? 2 : 1) unquoted_ += *c;
    field = std::string_view(unquoted_).substr(start);
  }
  fields_.push_back(trimmed(field));
  return at + 1;
}

CsvReader::Extent CsvReader::split(std::string_view text) {
  const size_t boxed_bytes = boxed_ ? text.find('\n') + 1 : 0;
  if (boxed_) text = unboxed_ = with_ascii_borders(text.substr(0, boxed_bytes));
  Extent extent = split_plain(text);
  if (boxed_) extent.bytes = boxed_bytes;
  if (framed_ && fields_.size() > 2 && fields_.front().empty() && fields_.back().empty()) {
    fields_.pop_back();
    fields_.erase(fields_.begin());
  }
  return extent;
}

CsvReader::Extent CsvReader::split_plain(std::string_view text) {
  fields_.clear();
  unquoted_.clear();
  const size_t mark = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  const size_t first_line_bytes = text.find('\n') + 1;
  if (is_filler(text.substr(mark, first_line_bytes - mark - 1))) {
    return {first_line_bytes, 1, Fault::none};
  }

  // The text ends in a newline, which stops every scan.
  const char separator = separator_;
  const char also_separator = separator == ' ' ? '\t' : separator;
  const auto ends_field = [=](char c) {
    return c == separator || c == also_separator || c == '\n';
  };
  const auto past_blanks = [=](const char* at) {
    while (*at == ' ' || (*at == '\t' && separator != '\t')) ++at;
    return at;
  };
  uint64_t lines = 1;
  for (const char* at = text.data() + mark;; ++at) {
    if (fields_.size() == columns_max) return {first_line_bytes, 1, Fault::too_many_columns};
    const char* const start = at = past_blanks(at);
    if (*at == '"') {
      at = split_quoted(at, text.data() + text.size());
      if (at == nullptr) return {first_line_bytes, 1, Fault::open_quote};
      lines += static_cast<uint64_t>(std::count(start, at, '\n'));
      if (separator != ' ') at = past_blanks(at);
      if (!ends_field(*at)) return {first_line_bytes, 1, Fault::text_after_quote};
    } else {
      while (!ends_field(*at)) ++at;
      if (at > start || separator != ' ') {
        const std::string_view field = trimmed({start, at});
        fields_.emplace_back(field.data(), field.size());
      }
    }
    if (*at == '\n') return {static_cast<size_t>(at + 1 - text.data()), lines, Fault::none};
  }
}

void CsvReader::keep_if_comment(uint64_t line_number, std::string_view text) {
  constexpr size_t comments_max = 20;
  if (!text.starts_with('#')) return;
  text = text.substr(0, text.find('\n') + 1);
  comments_[line_number] = text.substr(text.find_first_not_of("# \t"));
  if (comments_.size() > comments_max) comments_.erase(comments_.begin());
}

std::optional<CsvRow> CsvReader::commented_header(size_t width) {
  std::optional<CsvRow> header;
  for (const auto& [line, text] : comments_) {
    if (split(text).fault != Fault::none) continue;
    while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() == width) header = {line, {fields_.begin(), fields_.end()}};
  }
  return header;
}

std::vector<CsvRow> CsvReader::preview() {
  for (std::string_view text; !(text = input_.peek()).empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!is_filler(line)) break;
    keep_if_comment(input_.line_number(), text);
    input_.skip(line.size() + 1, 1);
  }
  std::vector<CsvRow> rows;
  std::string_view text = input_.peek(preview_bytes);
  // The same rows however the bytes arrive, so that a pipe and a file are read alike.
  const size_t beyond = text.size() - std::min(text.size(), preview_bytes);
  for (uint64_t line = input_.line_number(); text.size() > beyond && rows.size() < preview_rows;) {
    const Extent extent = split(text);
    if (extent.fault == Fault::none && !fields_.empty()) {
      rows.push_back({line, {fields_.begin(), fields_.end()}});
    } else if (rows.empty() || rows.back().fields.size() == 1) {  // So far, only titles.
      keep_if_comment(line, text);
    }
    text.remove_prefix(extent.bytes);
    line += extent.lines;
  }
  return rows;
}

bool CsvReader::next() {
  for (std::string_view text = input_.peek(); !text.empty();) {
    line_ = input_.line_number();
    const Extent extent = split(text);
    if (extent.fault == Fault::open_quote) {
      const size_t tried_bytes = text.size();
      if (tried_bytes <= TextInput::line_bytes_max) text = input_.peek(2 * tried_bytes);
      if (text.size() == tried_bytes) throw error("a quote opens here and is never closed");
      continue;
    }
    if (extent.fault == Fault::text_after_quote) throw error("text follows a closing quote");
    if (extent.fault == Fault::too_many_columns) {
      throw error(fmt::format("the row has more than the limit of {} columns", columns_max));
    }
    input_.skip(extent.bytes, extent.lines);
    if (!fields_.empty()) return true;
    text = input_.peek();
  }
  return false;
}

std::vector<CsvRow> read_csv_file(const std::string& path, size_t limit_bytes) {
  InputFile file(path);
  TextInput input(file);
  input.peek_all(limit_bytes);
  std::vector<CsvRow> rows;
  for (CsvReader csv(input); csv.next();) {
    rows.push_back({csv.line(), {csv.fields().begin(), csv.fields().end()}});
  }
  if (rows.empty()) throw input.error(input.line_number(), "the file ends without a row");
  return rows;
}

std::string csv_quoted(std::string_view text) {
  if (text.find_first_of(",;\"\n") == text.npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace shmlab
