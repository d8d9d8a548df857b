// What the first rows of a text or CSV trace say about the rest: which column holds the page, and
// which rows are titles and header.
#pragma once

#include "client/traces/formats.hpp"

namespace shmlab {

struct TableLayout {
  size_t column = 0;                  // The page, or else the last part of its name.
  std::vector<size_t> outer_columns;  // The other parts.
  std::optional<size_t> size_column;
  bool numeric = false;            // Most pages are numbers, so a word is a bad line.
  uint64_t headings_end_line = 0;  // Rows up to this line are not requests.
  std::vector<std::string> header;
  size_t columns_min = 1;
  size_t columns_max = 1;  // Not counting empty ones at the end.
};

TableLayout layout_of(CsvReader& csv, const TableOptions& options, Notes& notes);

// The number of fields up to the last that is not empty.
template <typename Field>
size_t width_of(const std::vector<Field>& fields) {
  size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

// The LIRS traces have lines of one "*" as checkpoints.
template <typename Field>
bool is_marker(const std::vector<Field>& fields) {
  return fields.front().size() == 1 && fields.front()[0] == '*' && width_of(fields) == 1;
}

}  // namespace shmlab
