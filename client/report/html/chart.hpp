// A chart's contents. Every figure and word is settled here, and report.js only draws them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace shmlab {

struct Mark {
  double at;  // The value of `across` on lines, and otherwise an index into the chart's labels.
  double value;
  std::optional<std::pair<double, double>> interval = {};  // 95%.
};

struct Series {
  std::string name;
  std::vector<Mark> marks = {};
  bool muted = false;      // Grey: a remainder, or what ours is set against.
  bool published = false;  // Someone else's measurement, even in a chart of predictions.
};

struct Chart {
  enum Kind : uint8_t { lines, bars, stacks, dots };

  Kind kind;
  std::string title;
  std::function<std::string(double)> show;
  std::vector<std::string> labels = {};
  std::vector<Series> series = {};
  bool logarithmic = false;
  int64_t cpus = 0;         // Marked on lines.
  std::string across = {};  // The setting that lines go along.
  std::function<std::string(double)> show_across = {};

  Series& series_named(const std::string& name);  // Adds it if it is new.
  double largest() const;                         // Of stacks, the longest.
  double smallest() const;
};

// The `ChartSpec` of report.js, as JSON. The chart must have a value above zero.
std::string spec_of(const Chart& chart, bool predicted);

}  // namespace shmlab
