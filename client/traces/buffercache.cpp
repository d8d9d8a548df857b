// A snapshot of a server's pool: the rows of pg_buffercache, with any choice and order of columns.
#include <algorithm>
#include <array>
#include <limits>

#include "client/traces/table_layout.hpp"
#include "config/base/text.hpp"
#include "config/files/psql_output.hpp"

namespace shmlab {
namespace {

// In the view's own order.
enum Column : uint8_t {
  buffer,
  relfilenode,
  tablespace,
  database,
  fork,
  block,
  dirty,
  usage,
  pins
};
constexpr std::array<std::string_view, 9> column_names = {
    "bufferid",       "relfilenode", "reltablespace", "reldatabase",     "relforknumber",
    "relblocknumber", "isdirty",     "usagecount",    "pinning_backends"};
constexpr std::array<Column, 5> tag_columns = {relfilenode, tablespace, database, fork, block};

constexpr uint32_t usage_count_max = 5;
constexpr uint32_t fork_max = fork_names.size() - 1;

// psql prints a null as whatever \pset null says.
bool may_be_null(std::string_view text) { return text.find_first_of("0123456789") == text.npos; }

std::optional<bool> truth_of(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "t" || word == "true" || word == "1" || word == "yes") return true;
  if (word == "f" || word == "false" || word == "0" || word == "no") return false;
  return std::nullopt;
}

struct Header {
  uint64_t line = 0;
  std::vector<std::string> fields;
  std::array<std::optional<size_t>, column_names.size()> positions;
};

// A join with pg_class repeats names. The view's columns then are those that stand together in its
// own order, as SELECT * leaves them.
std::optional<size_t> position_of(size_t column, const CsvRow& row, const TextInput& input) {
  const std::vector<size_t> found = row.columns_named(column_names[column]);
  if (found.size() < 2) return row.column_named(column_names[column]);
  const auto whole_view = std::ranges::search(
      row.fields, column_names, {}, [](const std::string& field) { return lower_case(field); });
  if (!whole_view.empty()) return whole_view.begin() - row.fields.begin() + column;
  throw input.error(row.line,
                    fmt::format("columns {} and {} are both named {}; keep only pg_buffercache's",
                                found[0] + 1, found[1] + 1, column_names[column]));
}

Header header_of(const CsvRow& row, const TextInput& input) {
  if (row.fields.size() == 2 && whole_number(row.fields.back())) {
    throw input.error(row.line, expanded_layout_refusal);
  }
  Header header = {row.line, row.fields};
  for (size_t i = 0; i < column_names.size(); ++i) header.positions[i] = position_of(i, row, input);
  return header;
}

// A usage count with no buffer or block beside it would be a summary.
bool is_header(const CsvRow& row) {
  const auto has = [&](Column column) {
    return row.column_named(column_names[column]).has_value();
  };
  return has(block) || (has(buffer) && has(usage));
}

Header find_header(CsvReader& csv) {
  const std::vector<CsvRow> rows = csv.preview();
  for (const CsvRow& row : rows) {
    if (is_header(row)) return header_of(row, csv.input());
    if (!whole_number(row.fields.front())) continue;
    const std::optional<CsvRow> comment = csv.commented_header(row.fields.size());
    if (comment && is_header(*comment)) return header_of(*comment, csv.input());
    // COPY without HEADER is known by its shape.
    if (row.fields.size() != column_names.size() || &row != rows.data()) break;
    if (!may_be_null(row.fields[dirty])) break;
    return header_of({row.line - 1, {column_names.begin(), column_names.end()}}, csv.input());
  }
  throw csv.input().error(rows.empty() ? csv.input().line_number() : rows.front().line,
                          "no header names the column relblocknumber; save the file with: COPY "
                          "(SELECT * FROM pg_buffercache) TO STDOUT CSV HEADER");
}

class Row {
 public:
  Row(const CsvReader& csv, const Header& header) : csv_(csv), header_(header) {}

  // All that describes its page is null, so those cells are alike.
  bool is_unused() const {
    const std::string_view null = text(header_.positions[block] ? block : usage);
    return may_be_null(null) &&
           std::ranges::all_of(std::array{relfilenode, block, dirty, usage}, [&](Column column) {
             return !header_.positions[column] || text(column) == null;
           });
  }

  uint32_t number(Column column, uint32_t absent = 0,
                  uint32_t max = std::numeric_limits<uint32_t>::max()) const {
    if (!header_.positions[column]) return absent;
    const std::optional<uint64_t> value = whole_number(text(column));
    if (value && *value <= max) return static_cast<uint32_t>(*value);
    throw csv_.error(fmt::format("{} is {}, not a whole number from 0 to {}", column_names[column],
                                 excerpt(text(column)), max));
  }

  bool is_dirty() const {
    if (!header_.positions[dirty]) return false;
    const std::optional<bool> truth = truth_of(text(dirty));
    if (!truth) throw csv_.error(fmt::format("isdirty is {}, not t or f", excerpt(text(dirty))));
    return *truth;
  }

  BufferTag tag() const {
    return {.tablespace = number(tablespace),
            .database = number(database),
            .relfilenode = number(relfilenode),
            .fork = number(fork, 0, fork_max),
            .block = number(block)};
  }

 private:
  std::string_view text(Column column) const {
    const size_t position = *header_.positions[column];
    return position < csv_.fields().size() ? csv_.fields()[position] : "";
  }

  const CsvReader& csv_;
  const Header& header_;
};

// Some programs drop the empty cells that end an unused buffer's row.
void check_width(const CsvReader& csv, const Header& header, bool unused) {
  const size_t columns = width_of(header.fields);
  const bool may_be_short = unused && !csv.input().ended_within_line();
  if (width_of(csv.fields()) > header.fields.size() ||
      (csv.fields().size() < columns && !may_be_short)) {
    throw csv.error(fmt::format("the row has {} columns, where the table has {}",
                                csv.fields().size(), columns));
  }
  const std::optional<size_t> id = header.positions[buffer];
  const bool has_id = id && *id < csv.fields().size() && whole_number(csv.fields()[*id]);
  if (unused && !has_id && (id || csv.fields().size() < columns)) {
    throw csv.error(excerpt(csv.fields().front()) + " is not a row of pg_buffercache");
  }
}

}  // namespace

std::vector<CachedPage> read_buffercache(CsvReader& csv, const BufferCacheOptions& options,
                                         Notes& notes) {
  const Header header = find_header(csv);
  const std::string& name = csv.input().name();
  std::vector<std::string> missing;
  for (const Column column : tag_columns) {
    if (!header.positions[column]) missing.emplace_back(column_names[column]);
  }
  if (options.must_identify_pages && !missing.empty()) {
    throw csv.input().error(
        header.line, "to match its pages with the trace's, the file needs: " + join(missing));
  }
  if (!header.positions[usage]) notes.push_back(name + " has no usagecount, so each is taken as 1");
  if (!header.positions[dirty]) notes.push_back(name + " has no isdirty, so all pages start clean");

  std::vector<CachedPage> pages;
  uint64_t unused_count = 0;
  // What psql says above the table, such as 'Null display is "x".', need not be a valid row.
  for (TextInput& input = csv.input(); input.line_number() <= header.line;) {
    input.skip(input.peek().find('\n') + 1, 1);
  }
  while (csv.next()) {
    if (std::ranges::equal(csv.fields(), header.fields)) continue;
    const Row row(csv, header);
    const bool unused = row.is_unused();
    check_width(csv, header, unused);
    unused_count += unused ? 1 : 0;
    if (unused) continue;
    if (pages.size() == options.buffers_max) {
      throw csv.error(fmt::format("there are more than the limit of {} buffers", pages.size()));
    }
    BufferTag tag = row.tag();
    // Part of a tag cannot tell pages apart, but two buffers never hold the same one.
    if (!missing.empty()) tag = {.block = static_cast<uint32_t>(pages.size())};
    pages.push_back({key_of(tag), static_cast<uint16_t>(row.number(usage, 1, usage_count_max)),
                     row.is_dirty()});
  }
  if (pages.empty()) {
    throw csv.input().error(csv.input().line_number() - 1, "the file ends without a used buffer");
  }
  if (unused_count > 0) {
    notes.push_back(fmt::format("{}: unused buffers are passed over: {} of {}", name, unused_count,
                                unused_count + pages.size()));
  }
  return pages;
}

}  // namespace shmlab
