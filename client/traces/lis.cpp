// The traces of Megiddo and Modha's ARC paper. A line is a run of blocks: the first, how many, an
// unused field and the line's own number.
#include <algorithm>
#include <array>
#include <limits>

#include "client/traces/formats.hpp"

namespace shmlab {
namespace {

struct BlockRun {
  uint64_t first;
  uint64_t count;
};

using Line = std::array<uint64_t, 4>;

template <typename Field>
std::optional<Line> line_of(const std::vector<Field>& fields) {
  Line line;
  if (fields.size() != line.size()) return std::nullopt;
  for (size_t i = 0; i < line.size(); ++i) {
    const std::optional<uint64_t> number = whole_number(fields[i]);
    if (!number) return std::nullopt;
    line[i] = *number;
  }
  return line;
}

bool is_heading(std::string_view first_field) {
  return !first_field.empty() && first_field.find_first_of("+-0123456789") != 0;
}

uint64_t distinct_blocks(std::vector<BlockRun> runs) {
  std::ranges::sort(runs, {}, &BlockRun::first);
  uint64_t distinct = 0;
  uint64_t covered_end = 0;
  for (const BlockRun& run : runs) {
    const uint64_t start = std::max(run.first, covered_end);
    covered_end = std::max(covered_end, run.first + run.count);
    distinct += std::max(start, covered_end) - start;
  }
  return distinct;
}

// A few short lines can stand for more requests than memory holds, so add them up first.
void expand(std::vector<BlockRun>& runs, BlockWriter& block) {
  constexpr uint64_t worth_sorting_requests = 1'000'000;
  uint64_t requests = 0;
  for (const BlockRun& run : runs) requests += run.count;
  block.expect(requests, requests < worth_sorting_requests ? 0 : distinct_blocks(runs));
  for (const BlockRun& run : runs) {
    for (uint64_t i = 0; i < run.count; ++i) block.add({run.first + i});
  }
  runs.clear();
}

}  // namespace

bool looks_like_lis(CsvReader& csv) {
  if (csv.separator() != ' ' && csv.separator() != '\t') return false;
  std::optional<Line> previous;
  size_t in_sequence = 0;
  const std::vector<CsvRow> rows = csv.preview();
  for (const CsvRow& row : rows) {
    const std::optional<Line> line = line_of(row.fields);
    if (line && line->back() == (previous ? previous->back() + 1 : 0)) ++in_sequence;
    // A header would say that the columns are something else.
    if (!line && !previous && row.fields.size() == Line().size()) return false;
    if (line) previous = line;
  }
  return 2 * in_sequence > rows.size();
}

void read_lis(CsvReader& csv, BlockWriter& block) {
  constexpr size_t batch_runs = 16 * 1024;
  std::vector<BlockRun> runs;
  bool started = false;
  while (csv.next()) {
    if (!started && is_heading(csv.fields().front())) continue;
    started = true;
    const std::optional<Line> line = line_of(csv.fields());
    if (!line) {
      throw csv.error(
          "an ARC trace has four whole numbers a line: first block, block count, unused, request");
    }
    const BlockRun run = {.first = (*line)[0], .count = (*line)[1]};
    if (run.count > block.limits().pages) {
      throw csv.error(fmt::format("{} blocks are more than the limit of {} distinct pages",
                                  run.count, block.limits().pages));
    }
    if (run.first > std::numeric_limits<uint64_t>::max() - run.count) {
      throw csv.error("the block numbers do not fit 64 bits");
    }
    runs.push_back(run);
    if (runs.size() == batch_runs) expand(runs, block);
  }
  expand(runs, block);
}

}  // namespace shmlab
