// Tables as people, psql and spreadsheets save them. Fields are separated by commas, semicolons,
// tabs, bars or runs of blanks; they may be quoted, and are trimmed. Empty rows, "# comments",
// what psql prints around a table, and Markdown's fences are passed over.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/files/input_file.hpp"

namespace shmlab {

struct CsvRow {
  uint64_t line;
  std::vector<std::string> fields;

  // The fields that hold this name, whatever its letter case, and with or without a "#" before it.
  std::vector<size_t> columns_named(std::string_view name) const;
  std::optional<size_t> column_named(std::string_view name) const;  // The first of them.
};

class CsvReader {
 public:
  static constexpr char no_separator = '\n';    // Each row is one field.
  static constexpr size_t columns_max = 16384;  // As in a spreadsheet.

  explicit CsvReader(TextInput& input);  // Takes the separator that fits most of the first rows.
  CsvReader(TextInput& input, char separator) : input_(input), separator_(separator) {}

  char separator() const { return separator_; }
  TextInput& input() const { return input_; }

  // Up to a thousand of the next rows, which stay unread.
  std::vector<CsvRow> preview();
  // The last comment near the top that has this many fields, as in "# time,id,size".
  std::optional<CsvRow> commented_header(size_t width);

  bool next();  // False at the end of the file.
  const std::vector<std::string_view>& fields() const { return fields_; }  // Until next().
  uint64_t line() const { return line_; }
  UserError error(std::string_view message) const { return input_.error(line_, message); }

 private:
  enum class Fault : uint8_t { none, open_quote, text_after_quote, too_many_columns };
  struct Extent {
    size_t bytes;
    uint64_t lines;
    Fault fault;
  };

  // Splits the first row of the text into fields_, of which a row to pass over has none.
  Extent split(std::string_view text);
  Extent split_plain(std::string_view text);
  void keep_if_comment(uint64_t line_number, std::string_view text);
  const char* split_quoted(const char* at, const char* end);

  TextInput& input_;
  char separator_;
  bool boxed_ = false;                        // Its bars are Unicode's.
  bool framed_ = false;                       // Each row also starts and ends with one.
  std::map<uint64_t, std::string> comments_;  // The last few before the rows, by line number.
  std::string unboxed_;                       // Backs a boxed row's fields.
  uint64_t line_ = 0;
  std::vector<std::string_view> fields_;
  std::string unquoted_;  // Backs the fields that had doubled quotes.
};

// All the rows of a small file, titles and header included.
std::vector<CsvRow> read_csv_file(const std::string& path, size_t limit_bytes);

// One field of a row that is being written, quoted if any reader might split it.
std::string csv_quoted(std::string_view text);

}  // namespace shmlab
