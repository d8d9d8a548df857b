// A chart's contents. Every figure and word is settled here; Chart.js draws them on the page, and
// gnuplot in a file.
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

// A dotted line across a chart of lines.
struct Landmark {
  double at;
  std::string text;
};

struct Chart {
  enum Kind : uint8_t { lines, bars, stacks, dots };

  Kind kind;
  std::string title;
  std::function<std::string(double)> show;
  std::vector<std::string> labels = {};
  std::vector<Series> series = {};
  bool logarithmic = false;
  std::string across = {};  // The setting that lines go along.
  std::function<std::string(double)> show_across = {};
  std::optional<Landmark> landmark = {};
  std::string subtitle = {};  // The workload, the machine, and whether it is a prediction.
  bool predicted = false;

  Series& series_named(const std::string& name);  // Adds it if it is new.
  double largest() const;                         // Of stacks, the longest.
  double smallest() const;
  bool is_logarithmic() const { return logarithmic && smallest() > 0; }
};

}  // namespace shmlab
