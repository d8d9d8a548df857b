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
  // With `pages_min`, it has been bloated to that many pages.
  PgbenchTable(Relation heap, Relation index, uint64_t row_count, uint32_t rows_per_page,
               uint32_t pages_min = 1)
      : heap_(heap),
        index_(index),
        row_count_(row_count),
        rows_per_page_(rows_per_page),
        heap_page_count_(std::max(pages_for(rows_per_page), pages_min)) {
    // The planner's sum for reading it all: it takes each page to be as full as they were at first.
    const auto rows_each = static_cast<double>(std::min<uint64_t>(row_count, rows_per_page));
    is_scanned_ = heap_page_count_ * (1 + rows_each * row_cost) < index_scan_cost;
    // While there are so few pages, real rows are mostly still where they began.
    if (!is_scanned_ && heap_page_count_ == pages_min) rows_per_page_ = pages_for(pages_min);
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
  uint32_t heap_page_count() const { return heap_page_count_; }
  uint64_t page_count() const { return uint64_t{heap_page_count_} + index_page_count_; }
  // Whether a lookup reads the whole table, and not the index.
  bool is_scanned() const { return is_scanned_; }
  // The first row of that block, if it has any.
  uint64_t rows_before(uint32_t block) const {
    return std::min(uint64_t{block} * rows_per_page_, row_count_);
  }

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
    return page_tag(heap_, heap_page_count_ - 1 - backend % heap_page_count_);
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
    for (uint32_t block = 0; block < heap_page_count_; ++block) visit(page_tag(heap_, block));
  }

 private:
  // An index build fills leaves to 90% and inner pages to 70%.
  static constexpr uint64_t leaf_entries = 366;
  static constexpr uint64_t inner_entries = 285;
  // By the planner's default costs, in pages read in sequence.
  static constexpr double row_cost = 0.0125;
  static constexpr double index_scan_cost = 8.17;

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
  uint32_t heap_page_count_;
  bool is_scanned_ = false;
  uint32_t index_page_count_ = 0;
  std::vector<Level> levels_;
};

}  // namespace shmlab
