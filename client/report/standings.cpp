#include "client/report/standings.hpp"

#include <cmath>

namespace shmlab {
namespace {

double merit_of(const Row* row) {
  if (row->verdict == nullptr) return 1;
  if (row->verdict->ratio) return row->verdict->ratio->value;
  const Judgement::Outcome outcome = row->verdict->verdict;
  return outcome == Judgement::Outcome::faster   ? HUGE_VAL
         : outcome == Judgement::Outcome::slower ? 0
                                                 : 1;
}

}  // namespace

const Row* baseline_of(const Group& group) {
  const auto judged =
      std::ranges::find_if(group, [](const Row& row) { return row.verdict != nullptr; });
  if (judged == group.end()) return nullptr;
  return &*std::ranges::find(group, judged->verdict->baseline, &Row::index);
}

std::vector<const Row*> ranked(const Group& group) {
  const Row* baseline = baseline_of(group);
  std::vector<const Row*> rows;
  for (const Row& row : group) {
    if (row.verdict != nullptr || &row == baseline) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater{}, merit_of);
  return rows;
}

}  // namespace shmlab
