#include "client/traces/page_cells.hpp"

#include <algorithm>
#include <limits>

#include "client/traces/column_names.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// A spreadsheet saves a long number as 1.23457E+15, which makes many pages into one.
bool is_rounded(std::string_view word) {
  return word.front() >= '1' && word.front() <= '9' && word.find('+') != word.npos &&
         word.find_first_of("Ee") == word.find('+') - 1 &&
         word.find_first_not_of("0123456789.,Ee+") == word.npos;
}

bool has_separator(std::string_view word) {
  return std::ranges::any_of(word,
                             [](char c) { return c == ' ' || c == '\t' || c == ',' || c == ';'; });
}

PageKey plain_key(std::string_view text) {
  const std::optional<uint64_t> number = whole_number(text);
  return number ? PageKey{*number} : key_of(text);
}

}  // namespace

PageCells::PageCells(const CsvReader& csv, const TableLayout& layout, const TableOptions& options,
                     BlockWriter& block)
    : csv_(csv), layout_(layout), options_(options), block_(block) {
  std::vector<size_t> used = layout.outer_columns;
  used.push_back(layout.column);
  const CsvRow header = {layout.headings_end_line, layout.header};
  for (const std::string_view name : tag_column_names) {
    const std::optional<size_t> column = header.column_named(name);
    if (column && std::ranges::count(used, *column) > 0) tag_columns_.push_back(*column);
  }
  if (tag_columns_.size() != tag_column_names.size() || used.size() != tag_columns_.size() ||
      layout.size_column) {
    tag_columns_.clear();
  }
  for (size_t column = 0; column < std::min(layout.header.size(), layout.columns_min); ++column) {
    if (std::ranges::count(used, column) == 0 && names_a_container(layout.header[column])) {
      containers_.push_back({column});
    }
  }
  if (!containers_.empty()) contained_pages_ = std::make_unique<PageNumbers>();
}

std::string_view PageCells::filled(size_t column) const {
  const std::string_view text = csv_.fields()[column];
  if (text.empty()) throw csv_.error(fmt::format("column {} is empty", column + 1));
  if (!options_.words && is_rounded(text)) {
    throw csv_.error(excerpt(text) + " has lost digits to a spreadsheet; save the column as text");
  }
  return text;
}

uint64_t PageCells::number(size_t column, uint64_t max) const {
  const std::string_view text = filled(column);
  const std::optional<uint64_t> value = whole_number(text);
  if (value && *value <= max) return *value;
  const std::string wanted =
      value ? fmt::format("above the limit of {}", max) : "not a whole number in plain digits";
  throw csv_.error(fmt::format("column {} is {}, which is {}", column + 1, excerpt(text), wanted));
}

PageKey PageCells::page_key() const {
  if (const auto number = whole_number(csv_.fields()[layout_.column])) return {*number};
  const std::string_view word = filled(layout_.column);
  if (options_.words) return key_of(word);
  if (layout_.numeric) {
    throw csv_.error(excerpt(word) +
                     " is not a page number, as the others are; if pages are a mix of numbers and "
                     "words, say --trace-format words");
  }
  if (!options_.whole_lines && csv_.separator() == CsvReader::no_separator && has_separator(word)) {
    throw csv_.error(
        excerpt(word) +
        " is more than one word; if each whole line is a page, say --trace-format text");
  }
  return key_of(word);
}

BufferTag PageCells::tag() const {
  const auto part = [&](size_t index) {
    return static_cast<uint32_t>(number(tag_columns_[index], std::numeric_limits<uint32_t>::max()));
  };
  const std::optional<uint32_t> fork = fork_named(csv_.fields()[tag_columns_[3]]);
  return {part(0), part(1), part(2), fork ? *fork : part(3), part(4)};
}

void PageCells::add_row() {
  if (!tag_columns_.empty()) return add(key_of(tag()));
  if (!layout_.size_column) return add(within_outer_columns(page_key()));
  constexpr uint64_t bytes_max = std::numeric_limits<int64_t>::max();  // So that two can be added.
  const uint64_t start =
      number(layout_.column, bytes_max / options_.unit_bytes) * options_.unit_bytes;
  const uint64_t size = number(*layout_.size_column, block_.limits().pages * page_bytes);
  if (size == 0) return void(++empty_requests_);
  const uint64_t first = start / page_bytes;
  const uint64_t count = (start + size - 1) / page_bytes + 1 - first;
  block_.expect(count, count);
  for (uint64_t page = first; page < first + count; ++page) add(within_outer_columns({page}));
}

PageKey PageCells::within_outer_columns(PageKey key) const {
  for (const size_t column : layout_.outer_columns)
    key = key_within(plain_key(filled(column)), key);
  return key;
}

void PageCells::add(PageKey key) {
  block_.add(key);
  if (containers_.empty()) return;
  for (Container& container : containers_) {
    const PageKey own = plain_key(csv_.fields()[container.column]);
    if (!container.first) container.first = own.low;
    if (container.changed_on_line == 0 && own.low != container.first)
      container.changed_on_line = csv_.line();
    key = key_within(own, key);
  }
  if (contained_pages_->add(key)) count_contained_pages();
}

uint64_t PageCells::count_contained_pages() {
  std::array<uint32_t, PageNumbers::batch_keys> numbers;
  contained_pages_->number_batch(numbers.data());
  return contained_pages_->count();
}

void PageCells::refuse_merged_pages() {
  if (containers_.empty() || count_contained_pages() == block_.page_count()) return;
  std::erase_if(containers_, [](const Container& each) { return each.changed_on_line == 0; });
  std::vector<std::string> lacking;
  for (const Container& each : containers_)
    lacking.push_back(printable(layout_.header[each.column]));
  std::vector<std::string> all = lacking;
  for (const size_t column : layout_.outer_columns)
    all.push_back(printable(layout_.header[column]));
  all.push_back(printable(layout_.header[layout_.column]));
  throw csv_.input().error(
      std::ranges::min(containers_, {}, &Container::changed_on_line).changed_on_line,
      fmt::format("{} shows several relations or files, whose {} pages would count as {}; say "
                  "--trace-column {}",
                  join(lacking, " with "), contained_pages_->count(), block_.page_count(),
                  join(all, "+")));
}

TraceKind PageCells::finish(Notes& notes) {
  refuse_merged_pages();
  if (empty_requests_ > 0) {
    notes.push_back(fmt::format("{}: requests of size 0 are left out: {}", csv_.input().name(),
                                empty_requests_));
  }
  return {.names_server_pages = !tag_columns_.empty(),
          .changes_only = std::ranges::any_of(layout_.header, names_a_wal_position)};
}

}  // namespace shmlab
