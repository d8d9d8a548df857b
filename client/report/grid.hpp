// A comparison as its reader sees it: alternatives, each at the levels of what was swept. The
// answer, the table and the charts all take their figures from here, and so agree.
#pragma once

#include "client/report/comparison.hpp"

namespace shmlab {

struct GridEntry {
  const Row* row = nullptr;
  size_t level = 0;
  size_t alternative = 0;
  // Measured side by side, and not too noisily, this is the figure of `against` times their paired
  // ratio.
  std::optional<Estimate> figure = {};
  std::optional<Judgement> judgement = {};
  const GridEntry* against = nullptr;

  const Point& point() const { return *row->point; }
  bool is_judgeable() const { return figure && !point().failed() && point().unjudged.empty(); }
  double value() const { return figure ? figure->value : 0; }
  bool is(Judgement::Outcome outcome) const { return judgement && judgement->verdict == outcome; }
};

using GridEntries = std::vector<const GridEntry*>;

// One level, or one alternative.
struct Strip {
  std::vector<std::string> keys;
  std::string name;
  GridEntries entries = {};

  std::string in_sentence() const;  // In quotes, if it could be taken for a list.
};

// Strategies are the alternatives. Where there is only one, a swept setting takes their place,
// unless it is `clients`: a lone curve is judged against its own start.
class Grid {
 public:
  explicit Grid(const Comparison& compared);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;

  const Comparison& comparison;
  std::vector<std::string> level_headings;
  std::vector<std::string> alternative_headings;
  std::vector<Strip> levels;
  std::vector<Strip> alternatives;

  const std::vector<GridEntry>& entries() const { return entries_; }  // In the order of rows().
  const GridEntry& of(const Row& row) const { return entries_[places_.at(row.index)]; }
  const Strip& reference() const;  // The alternative that most are judged against.
  size_t busiest_level() const;    // The last of those with the most clients.
  // The key that curves go along: `clients`, or else the last. There must be several levels.
  size_t swept_key() const;
  bool sweeps_clients() const;
  // The entries that differ from this one only in that key. Along `clients`, they are in order.
  GridEntries curve_through(const GridEntry& entry) const;
  // Nothing unless both can be judged.
  std::optional<Judgement> judge(const GridEntry& entry, const GridEntry& against) const;

 private:
  void lay_out(const std::vector<size_t>& level_keys, const std::vector<size_t>& other_keys);
  void judge_against_first(const GridEntries& entries);
  void match_figures_to_ratios();

  std::vector<GridEntry> entries_;
  std::map<size_t, size_t> places_;  // By the point's index.
};

}  // namespace shmlab
