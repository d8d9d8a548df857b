// From the cells of a table's row to the pages that it asks for.
#pragma once

#include <memory>

#include "client/traces/table_layout.hpp"

namespace shmlab {

class PageCells {
 public:
  PageCells(const CsvReader& csv, const TableLayout& layout, const TableOptions& options,
            BlockWriter& block);

  void add_row();  // The reader's current one, which has the layout's width.
  // Refuses the trace if a column that was left out would have told some of its pages apart.
  TraceKind finish(Notes& notes);

 private:
  // A column such as "relfilenode" or "disk" that the page's name leaves out.
  struct Container {
    size_t column;
    std::optional<uint64_t> first = {};
    uint64_t changed_on_line = 0;
  };

  std::string_view filled(size_t column) const;
  uint64_t number(size_t column, uint64_t max) const;
  PageKey page_key() const;
  BufferTag tag() const;
  PageKey within_outer_columns(PageKey key) const;
  void add(PageKey key);
  uint64_t count_contained_pages();
  void refuse_merged_pages();

  const CsvReader& csv_;
  const TableLayout& layout_;
  const TableOptions& options_;
  BlockWriter& block_;
  std::vector<size_t> tag_columns_;  // In BufferTag's order, if they are the page's name.
  std::vector<Container> containers_;
  std::unique_ptr<PageNumbers> contained_pages_;  // As they would be with the containers.
  uint64_t empty_requests_ = 0;
};

}  // namespace shmlab
