// Traces of one page a line, and CSV.
#include <algorithm>
#include <array>
#include <bit>

#include "client/traces/page_cells.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr uint64_t each_byte(uint8_t value) { return 0x0101010101010101 * uint64_t{value}; }

// Appends to `number` the digits among the next eight characters, all at once, since a loop would
// mispredict its end on most lines. Gives how many there were.
inline unsigned take_digits(const char* at, __uint128_t& number) {
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::array<uint64_t, 9> powers_of_ten = {
      1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
  uint64_t values = 0;
  std::memcpy(&values, at, sizeof values);
  values ^= each_byte('0');
  const uint64_t over_nine = (values | (values + each_byte(0x7F - 9))) & each_byte(0x80);
  const unsigned count = static_cast<unsigned>(std::countr_zero(over_nine)) / 8;
  if (count == 0) return 0;
  values <<= 64 - 8 * count;  // Pads with leading zeros. Neighbours then merge, three times over.
  values = (values * 10 + (values >> 8)) & 0x00FF00FF00FF00FF;
  values = (values * 100 + (values >> 16)) & 0x0000FFFF0000FFFF;
  values = (values * 10'000 + (values >> 32)) & 0xFFFFFFFF;
  number = number * powers_of_ten[count] + values;
  return count;
}

// Reads lines for as long as each is nothing but a decimal number, as nearly all are.
void read_bare_numbers(TextInput& input, BlockWriter& block) {
  constexpr ptrdiff_t reach_bytes = 25;  // Three helpings of digits, and what follows them.
  const std::string_view text = input.peek();
  const char* const end = text.data() + text.size();
  const char* line = text.data();
  uint64_t lines = 0;
  for (; end - line >= reach_bytes; ++lines) {
    __uint128_t number = 0;
    unsigned length = take_digits(line, number);
    if (length == 8) length += take_digits(line + 8, number);
    if (length == 16) length += take_digits(line + 16, number);
    if (length == 0 || line[length] != '\n' || number >> 64 != 0) break;
    block.add({static_cast<uint64_t>(number)});
    line += length + 1;
  }
  input.skip(static_cast<size_t>(line - text.data()), lines);
}

bool is_total(std::string_view label) {
  if (label.size() < 5 || label.size() > 12 || label.front() <= '9') return false;
  const std::string name = lower_case(label);
  return name == "total" || name == "totals" || name == "total:" || name == "grand total" ||
         name == "subtotal";
}

void read_row(const CsvReader& csv, const TableLayout& layout, PageCells& cells) {
  const std::vector<std::string_view>& fields = csv.fields();
  const size_t width = width_of(fields);
  if (csv.line() <= layout.headings_end_line || width == 0 || is_marker(fields)) return;
  if (std::ranges::equal(fields, layout.header)) return;  // Files joined end to end.
  if (fields.size() < layout.columns_min || width > layout.columns_max) {
    throw csv.error(
        fmt::format("the row has {} columns, where the table has {}", fields.size(),
                    width > layout.columns_max ? layout.columns_max : layout.columns_min));
  }
  if (layout.column > 0 && is_total(fields.front())) {
    throw csv.error("a row of totals is not a request; delete it");
  }
  cells.add_row();
}

}  // namespace

TraceKind read_table(CsvReader& csv, const TableOptions& options, BlockWriter& block,
                     Notes& notes) {
  const TableLayout layout = layout_of(csv, options, notes);
  PageCells cells(csv, layout, options, block);
  const bool bare_numbers = layout.numeric && layout.columns_min == 1;
  while (csv.next()) {
    read_row(csv, layout, cells);
    if (bare_numbers && csv.line() >= layout.headings_end_line)
      read_bare_numbers(csv.input(), block);
  }
  return cells.finish(notes);
}

}  // namespace shmlab
