#include "client/calibrate/latency_matrix.hpp"

#include <algorithm>
#include <span>

#include "config/base/text.hpp"
#include "config/files/csv.hpp"
#include "config/settings/machine.hpp"

namespace shmlab {
namespace {

using Cells = std::vector<std::string>;

// Without a terminal's colours, the spread that follows a time on the screen, and empty cells at
// the end.
Cells figures_in(const CsvRow& row) {
  Cells cells;
  for (std::string cell : row.fields) {
    const bool has_colours = cell.starts_with('\x1b');
    for (size_t at = 0; (at = cell.find("\x1b[")) != cell.npos;)
      cell.erase(at, std::min(cell.find('m', at), cell.size()) - at + 1);
    if (cell.empty() && has_colours) continue;
    cells.push_back(cell.substr(0, cell.find("±")));
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_text(const std::string& cell) {
  return cell.find_first_not_of("0123456789.,eE+-") != std::string::npos;
}

// "0 1 2", above rows that each start with their CPU's number.
bool numbers_the_cpus(std::span<const std::string> cells) {
  if (cells.front().empty()) cells = cells.subspan(1);
  for (size_t cpu = 0; cpu < cells.size(); ++cpu) {
    if (cells[cpu] != std::to_string(cpu)) return false;
  }
  return cells.size() > 1;
}

// 0 for a pair that was not measured.
double latency_in(std::string cell) {
  if (cell.empty() || lower_case(cell) == "nan") return 0;
  std::ranges::replace(cell, ',', '.');
  const double ns = parse_number(cell);
  if (ns != 0 && !(ns >= 1 && ns <= 1e4))
    throw UserError("{} is not between 1 and 10000 ns", excerpt(cell));
  return ns;
}

// Row i holds the times to CPUs 0 to i - 1.
void add_row(LatencyMatrix& matrix, const Cells& cells) {
  const uint32_t cpu = matrix.cpus++;
  if (cpu == Machine::cpus_max) throw UserError("there are over {} CPUs", Machine::cpus_max);
  if (cells.size() != cpu) {
    throw UserError(
        "expected {} times in the row of CPU {}, as in the lower triangle that "
        "'core-to-core-latency --csv' prints, but found {}",
        cpu, cpu, cells.size());
  }
  for (uint32_t other = 0; other < cpu; ++other) {
    if (const double ns = latency_in(cells[other]); ns > 0)
      matrix.pairs.push_back({ns, cpu, other});
  }
}

}  // namespace

LatencyMatrix read_latency_matrix(const std::string& path) {
  LatencyMatrix matrix = {.cpus = 1};  // The row of CPU 0 is empty.
  size_t labelled_cpus = 0;
  size_t width = 0;
  for (const CsvRow& row : read_csv_file(path, 32 * megabyte)) {
    Cells cells = figures_in(row);
    if (cells.empty()) continue;
    if (matrix.cpus == 1 && labelled_cpus == 0 && numbers_the_cpus(cells)) {
      labelled_cpus = width = std::stoul(cells.back()) + 1;
      continue;
    }
    if (is_text(cells.front()) && matrix.cpus == 1) continue;  // A title.
    // Below the matrix come the program's summary, and its other benchmarks.
    if (matrix.cpus == labelled_cpus || (is_text(cells.front()) && matrix.cpus == width)) break;
    if (labelled_cpus > 0) cells.erase(cells.begin());
    if (cells.empty()) continue;
    try {
      add_row(matrix, cells);
    } catch (const UserError& error) {
      throw UserError("{}:{}: {}", path, row.line, error.what());
    }
    if (labelled_cpus == 0) width = row.fields.size();
  }
  if (matrix.pairs.empty()) throw UserError("{}: there are no latencies in it", path);
  if (width > matrix.cpus)
    throw UserError(
        "{}: it has {} columns, but ends after {} rows; it is cut short, or its rows end in a "
        "separator too many",
        path, width, matrix.cpus);
  std::ranges::stable_sort(matrix.pairs, {}, &LatencyMatrix::Pair::ns);
  return matrix;
}

}  // namespace shmlab
