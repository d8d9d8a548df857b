#include "client/report/curve.hpp"

#include <fmt/format.h>

#include "client/report/columns.hpp"

namespace shmlab {
namespace {

GridEntries judgeable(GridEntries curve) {
  std::erase_if(curve, [](const GridEntry* entry) { return !entry->is_judgeable(); });
  return curve;
}

bool has_bends(const Grid& grid) {
  return grid.sweeps_clients() && grid.comparison.ranked_by.is_throughput();
}

// Along one curve the model's error is much the same, so only noise counts.
bool is_clearly_below(const Grid& grid, const GridEntry& entry, const GridEntry& other) {
  const std::optional<Judgement> judgement = grid.judge(entry, other);
  return judgement && (judgement->ratio ? clear_sign(*judgement->ratio) < 0
                                        : judgement->verdict == Judgement::Outcome::slower);
}

}  // namespace

std::optional<Bend> bend_of(const Grid& grid, const GridEntries& curve) {
  constexpr double near_the_top = 0.9;
  const GridEntries entries = judgeable(curve);
  if (entries.size() < 2 || !has_bends(grid)) return {};
  const GridEntry* last = entries.back();
  const GridEntry* top = std::ranges::max(entries, {}, &GridEntry::value);
  const auto is_near = [&](const GridEntry* entry) {
    return entry->value() >= near_the_top * top->value();
  };
  // A point without a verdict proves nothing, but nothing is claimed that its figure would belie.
  const bool is_belied =
      near_the_top * std::ranges::max(curve, {}, &GridEntry::value)->value() > top->value();
  const bool has_risen = top == last && is_clearly_below(grid, *entries[entries.size() - 2], *last);
  if (is_belied) return Bend{has_risen ? Bend::Kind::rises : Bend::Kind::unknown, last, last};
  if (!is_near(last) && is_clearly_below(grid, *last, *top))
    return Bend{Bend::Kind::peaks, top, last};
  const auto knee = std::ranges::find_if(entries, is_near);
  if (!last->figure.value().low) return {};  // One trial.
  if (*knee != last)
    return Bend{is_near(last) ? Bend::Kind::flattens : Bend::Kind::stops_gaining, *knee, last};
  if (has_risen) return Bend{Bend::Kind::rises, last, last};
  return Bend{Bend::Kind::stops_gaining, *(knee - 1), last};
}

std::string course_in_words(const Grid& grid, const GridEntries& curve) {
  const auto key_of = [&](const GridEntry* entry) {
    return grid.levels[entry->level].keys[grid.swept_key()];
  };
  if (has_bends(grid)) {
    constexpr std::array words = {"rises to ", "flat from ", "no clear gain past ", "peaks at ",
                                  "unclear past "};
    const std::optional<Bend> bend = bend_of(grid, curve);
    return bend ? words.at(static_cast<size_t>(bend->kind)) + key_of(bend->at) : "";
  }
  const GridEntries entries = judgeable(curve);
  if (entries.size() < 2) return "";
  const Setting* swept = lookup_setting(grid.level_headings[grid.swept_key()]);
  if (grid.sweeps_clients() || swept == nullptr || swept->type > Type::pages)
    return "";  // Only numbers have an order.
  std::optional<Judgement> judgement = grid.judge(*entries.back(), *entries.front());
  if (!judgement || judgement->verdict == Judgement::Outcome::same) return "";
  const Quantity& quantity = grid.comparison.ranked_by;
  if (judgement->ratio) {  // That of the figures in the table.
    const double ratio = entries.back()->value() / entries.front()->value();
    judgement->ratio = {quantity.better() == Better::less ? 1 / ratio : ratio};
  }
  return fmt::format("{} {} from {} {} to {}", quantity.heading(),
                     clear_ratio(*judgement, quantity), swept->name, key_of(entries.front()),
                     key_of(entries.back()));
}

}  // namespace shmlab
