// Where the rows of one of pgbench's tables lie, and the B-tree over them, as `pgbench -i` builds
// it.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "shm/buffers/page.hpp"

namespace shmlab {

class PgbenchTable {
 public:
  PgbenchTable(Relation heap, Relation index, uint64_t row_count, uint32_t rows_per_page)
      : heap_(heap), index_(index), row_count_(row_count), rows_per_page_(rows_per_page) {
    for (uint64_t rows_below = leaf_entries;; rows_below *= inner_entries) {
      levels_.insert(levels_.begin(), {rows_below, index_page_count_});
      index_page_count_ += pages_for(rows_below);
      if (rows_below >= row_count) break;
    }
  }

  Relation heap() const { return heap_; }
  Relation index() const { return index_; }
  uint64_t row_count() const { return row_count_; }
  uint32_t depth() const { return static_cast<uint32_t>(levels_.size()); }
  uint64_t page_count() const { return uint64_t{pages_for(rows_per_page_)} + index_page_count_; }

  PageTag heap_page(uint64_t row) const {
    return page_tag(heap_, static_cast<uint32_t>(row / rows_per_page_));
  }
  // Level 0 is the root.
  PageTag index_page(uint32_t level, uint64_t row) const {
    const Level& at = levels_[level];
    return page_tag(index_, at.first_block + static_cast<uint32_t>(row / at.rows_below));
  }
  // Where a backend puts rows that no longer fit in their own page. Each fills one of its own.
  PageTag heap_page_with_room(uint32_t backend) const {
    const uint32_t count = pages_for(rows_per_page_);
    return page_tag(heap_, count - 1 - backend % count);
  }

  // Empty for a page of another table.
  std::string name_of(PageTag page, std::string_view table) const {
    const uint32_t block = block_of(page);
    if (relation_of(page) == heap_) return fmt::format("block {} of {}", block, table);
    if (relation_of(page) != index_) return {};
    if (block == levels_.front().first_block) return fmt::format("the root of the {} index", table);
    const bool is_leaf = block < pages_for(leaf_entries);
    return fmt::format("{} {} of the {} index", is_leaf ? "leaf" : "inner page", block, table);
  }

  template <typename Visit>
  void for_each_page(Visit visit) const {
    for (uint32_t block = 0; block < index_page_count_; ++block) visit(page_tag(index_, block));
    for (uint32_t block = 0; block < pages_for(rows_per_page_); ++block) {
      visit(page_tag(heap_, block));
    }
  }

 private:
  // An index build fills leaves to 90% and inner pages to 70%.
  static constexpr uint64_t leaf_entries = 366;
  static constexpr uint64_t inner_entries = 285;

  struct Level {
    uint64_t rows_below;  // One of its pages.
    uint32_t first_block;
  };

  uint32_t pages_for(uint64_t rows_each) const {
    return static_cast<uint32_t>((row_count_ + rows_each - 1) / rows_each);
  }

  Relation heap_;
  Relation index_;
  uint64_t row_count_;
  uint32_t rows_per_page_;
  uint32_t index_page_count_ = 0;
  std::vector<Level> levels_;
};

}  // namespace shmlab
