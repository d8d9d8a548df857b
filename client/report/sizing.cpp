#include "client/report/sizing.hpp"

#include <fmt/format.h>

#include <cmath>

#include "client/experiment/sizing.hpp"
#include "client/experiment/verdicts.hpp"
#include "client/harness/input_settings.hpp"
#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/grid_table.hpp"
#include "client/report/sections.hpp"
#include "client/report/standings.hpp"
#include "config/base/text.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

using Outcome = Judgement::Outcome;

constexpr size_t sentences_max = 8;  // Past that, only the table can be read.

// The points that differ only in `buffers`, smallest first.
struct Curve {
  std::string name;
  std::vector<const Row*> rows;
};

const Sizing& sizing_of(const Row& row) { return row.point->sizing.value(); }
bool is_counted(const Row& row) { return !row.point->failed() && row.point->unjudged.empty(); }

// What tells the row apart, besides its size.
std::string name_of(const Comparison& comparison, const Row& row, size_t key_count) {
  std::vector<std::string> phrases;
  for (size_t key = 0; key < key_count; ++key) {
    const std::string& heading = comparison.key_headings[key];
    if (heading == setting::buffers.name) continue;
    phrases.push_back(key < comparison.condition_count ? heading + " " + row.keys[key]
                                                       : row.keys[key]);
  }
  return join(phrases);
}

class Misses {
 public:
  explicit Misses(const Comparison& comparison)
      : comparison_(comparison), quantity_(comparison.quantity("misses")) {
    for (const Row* row : comparison.rows()) {
      if (!is_counted(*row)) continue;
      const std::string name = name_of(comparison, *row, row->keys.size());
      auto curve = std::ranges::find(curves_, name, &Curve::name);
      if (curve == curves_.end()) curve = curves_.insert(curve, {name});
      curve->rows.push_back(row);
    }
    for (Curve& curve : curves_) {
      std::ranges::stable_sort(curve.rows, {},
                               [](const Row* row) { return buffers_of(*row->point); });
      for (size_t i = 1; i < curve.rows.size(); ++i) smaller_[curve.rows[i]] = curve.rows[i - 1];
    }
  }

  double of(const Row& row) const { return quantity_.of(*row.point).value_or(0); }

  Cell against_smaller(const Row& row) const {
    const auto smaller = smaller_.find(&row);
    return smaller == smaller_.end() ? "" : change(row, *smaller->second);
  }

  Cell against_baseline(const Row& row, const Group& group) const {
    const Row* baseline = baseline_of(group);
    if (&row == baseline) return {"baseline", Tone::faint};
    return row.verdict == nullptr ? "" : change(row, *baseline);
  }

  std::vector<std::string> sentences() const {
    std::vector<std::string> all;
    for (const Curve& curve : curves_) {
      if (curve.rows.size() > 1 && all.size() < sentences_max) all.push_back(in_words(curve));
    }
    for (const Group& group : comparison_.groups) {
      if (baseline_of(group) != nullptr && comparison_.groups.size() <= sentences_max / 2)
        all.push_back(in_words(group));
    }
    return all;
  }

  // "48.0% fewer"
  Cell change(const Row& row, const Row& from) const {
    const Judgement judgement = judge(quantity_, *row.point, *from.point);
    if (judgement.verdict == Outcome::same) {
      if (judgement.ratio && !judgement.ratio->low) return "one trial";
      return judgement.reason == Judgement::Reason::no_difference ? "same" : "unclear";
    }
    if (of(from) == 0) return {"more", Tone::bad};
    const double share = of(row) / of(from) - 1;
    return {show_percent(std::abs(share)) + (share < 0 ? " fewer" : " more"),
            share < 0 ? Tone::good : Tone::bad};
  }

 private:
  std::string change_in_words(const Row& row, const Row& from) const {
    const Cell cell = change(row, from);
    if (cell.tone != Tone::plain) return cell.text + " misses";
    return is_exact(quantity_, *row.point) ? "as many misses" : "no clear change in misses";
  }

  std::string in_words(const Curve& curve) const {
    const Row& least = *curve.rows.front();
    const Row& most = *curve.rows.back();
    const bool doubles = buffers_of(*most.point) == 2 * buffers_of(*least.point);
    std::string words = fmt::format(
        "{}{} the pool from {} to {} gives {}: {:.0f} in place of {:.0f}",
        curve.name.empty() ? "" : "with " + curve.name + ", ", doubles ? "doubling" : "growing",
        show_pool(buffers_of(*least.point)), show_pool(buffers_of(*most.point)),
        change_in_words(most, least), of(most), of(least));
    if (sizing_of(most).read_seconds && sizing_of(least).read_seconds) {
      words += fmt::format(", and {} of reads in place of {}",
                           show_in(Unit::seconds, *sizing_of(most).read_seconds),
                           show_in(Unit::seconds, *sizing_of(least).read_seconds));
    }
    const double gain = of(least) - of(most);
    const Row* enough = *std::ranges::find_if(curve.rows, [&](const Row* row) {
      return row == &most || of(least) - of(*row) >= 0.9 * gain;
    });
    if (change(most, least).tone == Tone::good && enough != &most) {
      words +=
          fmt::format(". {} already gives {} of that gain", show_pool(buffers_of(*enough->point)),
                      show_percent((of(least) - of(*enough)) / gain));
    }
    return capitalised(words) + ".";
  }

  std::string in_words(const Group& group) const {
    const Row& baseline = *baseline_of(group);
    std::vector<std::string> phrases;
    for (const Row* row : ranked(group)) {
      if (row == &baseline) continue;
      phrases.push_back(row->variant + (phrases.empty() ? " has " + change_in_words(*row, baseline)
                                                        : " " + change(*row, baseline).text));
    }
    const std::string others = name_of(comparison_, baseline, comparison_.condition_count);
    return fmt::format("In {}{}, against {}: {}.", show_pool(buffers_of(*baseline.point)),
                       others.empty() ? "" : " with " + others, baseline.variant, join(phrases));
  }

  const Comparison& comparison_;
  Quantity quantity_;
  std::vector<Curve> curves_;
  std::map<const Row*, const Row*> smaller_;
};

std::string refusal_of(const Comparison& comparison) {
  for (const Row* row : comparison.rows()) {
    const std::string cause = why_it_cannot_size(sizing_of(*row));
    if (!cause.empty()) return "No answer: " + cause + ".";
  }
  return "";
}

// A running server's pool is not empty, which can spare it a miss for each buffer.
std::string cold_start_in_words(const Comparison& comparison, const Misses& misses) {
  constexpr double worth_saying = 0.05;
  const Row* smallest = nullptr;
  double share = 0;
  for (const Row* row : comparison.rows()) {
    if (!is_counted(*row) || row->point->settings.contains(std::string(setting::preload.name)))
      continue;
    const double filled =
        std::min(buffers_of(*row->point), static_cast<double>(sizing_of(*row).distinct_pages));
    if (filled <= worth_saying * misses.of(*row)) continue;
    if (smallest != nullptr && buffers_of(*smallest->point) <= buffers_of(*row->point)) continue;
    smallest = row;
    share = filled / misses.of(*row);
  }
  if (smallest == nullptr) return "";
  const std::string name = name_of(comparison, *smallest, smallest->keys.size());
  return fmt::format(
      "Each replay starts with an empty pool. Filling it makes {} of the misses at {}{}, and more "
      "in a larger one. A server that has been running is spared some of those; a longer trace "
      "makes them matter less.",
      show_percent(share), show_pool(buffers_of(*smallest->point)),
      name.empty() ? "" : " with " + name);
}

Table miss_list(const Comparison& comparison, const Misses& misses) {
  Table table = comparison.keyed_table();
  const auto add = [&](const Column& column, const std::function<Cell(const Row&)>& make) {
    add_column(table, comparison, column,
               [&](const Row& row, const Group&) { return row.point->failed() ? "-" : make(row); });
  };
  const Quantity per_request = comparison.quantity("misses/op");
  if (comparison.differs_in(setting::buffers.name) && comparison.first().given_as_size.empty())
    add({"size"}, [](const Row& row) { return show_pool(buffers_of(*row.point)); });
  add({"misses"}, [&](const Row& row) { return fmt::format("{:.0f}", misses.of(row)); });
  add({"miss ratio"},
      [&](const Row& row) { return show_percent(per_request.of(*row.point).value_or(0)); });
  add({"", Column::bar},
      [&](const Row& row) { return show_bar(per_request.of(*row.point).value_or(0)); });
  add({"time in reads"}, [](const Row& row) {
    const std::optional<double> time = sizing_of(row).read_seconds;
    return time ? show_in(Unit::seconds, *time) : "";
  });
  add({"against the next smaller"}, [&](const Row& row) { return misses.against_smaller(row); });
  add_column(table, comparison, {"verdict"}, [&](const Row& row, const Group& group) {
    return row.point->failed() ? Cell("FAILED", Tone::bad) : misses.against_baseline(row, group);
  });
  for (const std::string& name : comparison.experiment->columns) {
    const Quantity each = comparison.quantity(name);
    add_column(table, comparison, {each.heading()}, cells_of(each));
  }
  return table;
}

Table miss_grid(const Grid& grid, const Misses& misses) {
  const auto cell_of = [&](const GridEntry& entry) {
    Cell cell = entry.against != nullptr ? misses.change(*entry.row, *entry.against->row) : "";
    cell.aside = std::exchange(cell.text, fmt::format("{:.0f}", misses.of(*entry.row)));
    return cell;
  };
  Table table = grid_table(grid, cell_of, {});
  table.caption = "Misses, and against " + grid.reference().name;
  return table;
}

}  // namespace

double buffers_of(const Point& point) { return point.number(setting::buffers).value_or(1); }
std::string show_pool(double buffers) { return spell_size(std::llround(buffers) * page_bytes); }

bool sizes_a_pool(const Comparison& comparison) {
  const std::vector<const Row*> rows = comparison.rows();
  return rows.size() > 1 && std::ranges::all_of(rows, [&](const Row* row) {
           return is_sized(*comparison.result, *row->point);
         });
}

bool has_sizing_answer(const Comparison& comparison) {
  return sizes_a_pool(comparison) && refusal_of(comparison).empty();
}

void add_misses(Document& document, const Grid& grid, bool row_for_each_point) {
  const Comparison& comparison = grid.comparison;
  const Misses misses(comparison);
  std::vector<std::string> traces;
  for (const Row* row : comparison.rows()) {
    const Sizing& sizing = sizing_of(*row);
    if (sizing.source == Sizing::Source::snapshot) return;
    const std::string text = fmt::format(
        "{} has {} requests for {} distinct pages ({})",
        comparison.differs_in(setting::trace.name) ? row->point->text(setting::trace) : "The trace",
        sizing.requests, sizing.distinct_pages,
        show_size(static_cast<double>(sizing.distinct_pages * page_bytes)));
    if (std::ranges::count(traces, text) == 0) traces.push_back(text);
  }
  document.paragraph(join(traces, ". ") + ".");
  const bool is_list =
      row_for_each_point || grid.levels.size() == 1 || grid.alternatives.size() == 1;
  document.table(is_list ? miss_list(comparison, misses) : miss_grid(grid, misses));
}

void add_sizing_words(Document& document, const Comparison& comparison) {
  if (!refusal_of(comparison).empty()) {
    document.paragraph("As root, with $PG the postgres executable:");
    return document.preformatted(
        "bpftrace -e \"usdt:$PG:postgresql:buffer__read__start /(int32)arg5 == -1/\n"
        "  { printf(\\\"%u/%u/%u/%u/%u\\n\\\", arg2, arg3, arg4, arg0, arg1); }\" > reads.txt");
  }
  const Misses misses(comparison);
  const std::vector<std::string> sentences = misses.sentences();
  if (!sentences.empty()) document.list("", {sentences.begin() + 1, sentences.end()});
  document.paragraph(cold_start_in_words(comparison, misses), Tone::faint);
}

std::string sizing_headline(const Comparison& comparison) {
  if (std::string refusal = refusal_of(comparison); !refusal.empty()) return refusal;
  const std::vector<std::string> sentences = Misses(comparison).sentences();
  return sentences.empty() ? "" : sentences.front();
}

}  // namespace shmlab
