#include "client/report/charts/plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "client/report/charts/axes.hpp"
#include "client/report/charts/charts.hpp"
#include "client/server/kept.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr const char* plotter = "gnuplot";
constexpr size_t panels_max = 12;

// In pixels. A character's width is a little over the average.
constexpr double panel_width = 800;
constexpr double line_height = 19;
constexpr double character_width = 8;
constexpr double bar_height = 26;
constexpr double lines_height = 340;
constexpr size_t title_characters = 84;
constexpr size_t label_characters = 44;

// Okabe and Ito's, as in report.css.
constexpr std::array colours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#1b1f24"};
constexpr const char* muted_colour = "#b4bcc6";
constexpr std::array filled_points = {7, 5, 9, 13, 11, 15};  // One less is the same shape, hollow.

// Between single quotes, gnuplot expands nothing.
std::string literal(std::string_view text) {
  std::string safe = "'";
  for (const char each : printable(text)) safe += each == '\'' ? "’" : std::string(1, each);
  return safe + "'";
}

// A tick's text is a format.
std::string tick_text(std::string_view text) {
  std::string doubled;
  for (const char each : text) doubled += std::string(each == '%' ? 2 : 1, each);
  return literal(doubled);
}

std::vector<std::string> wrapped(const std::string& text, size_t characters) {
  Document document = {.width = characters};
  document.paragraph(text);
  return lines_of(as_text(document));
}

// One chart, in a band of the picture.
class Panel {
 public:
  Panel(Chart chart, const std::string& heading) : chart_(std::move(chart)) {
    titles_ = wrapped(heading, title_characters);
    std::ranges::move(wrapped(chart_.title, title_characters), std::back_inserter(titles_));
    subtitles_ = wrapped(chart_.subtitle, title_characters);
    for (const Series& series : chart_.series)
      key_width_ = std::max(key_width_, shortened(series.name).size());
    for (const std::string& label : chart_.labels) {
      const std::vector<std::string>& lines =
          labels_.emplace_back(wrapped(label, label_characters));
      row_height_ =
          std::max(row_height_, 0.85 * line_height * static_cast<double>(lines.size()) + 6);
      for (const std::string& line : lines) label_width_ = std::max(label_width_, line.size());
    }
  }

  double height() const { return above() + plot_height() + below(); }

  // `top` and `whole` are heights above the picture's foot.
  std::string script(double top, double whole) const {
    const double left =
        character_width * (is_upright() ? 9 : static_cast<double>(label_width_) + 3);
    std::string text = fmt::format(
        "reset\nset border 3 lc '#57606a'\nset tics nomirror out scale 0.5\n"
        "unset mxtics\nunset "
        "mytics\n"
        "set lmargin at screen {}\nset rmargin at screen {}\nset tmargin at screen {}\nset bmargin "
        "at screen {}\n",
        left / panel_width, is_upright() ? 0.97 : 0.91, (top - above()) / whole,
        (top - above() - plot_height()) / whole);
    double baseline = top;
    const auto add_captions = [&](const std::vector<std::string>& lines, const char* style) {
      for (const std::string& line : lines) {
        text += fmt::format("set label {} at screen 0.02, {} left {}\n", literal(line),
                            (baseline -= line_height) / whole, style);
      }
    };
    add_captions(titles_, "font 'sans Bold,11'");
    add_captions(subtitles_, chart_.predicted ? "tc '#8a5a00'" : "tc '#57606a'");
    text += key_width_ == 0
                ? "unset key\n"
                : fmt::format(
                      "set key at screen 0.02, {} left top Left reverse vertical maxrows {} "
                      "samplen 3\n",
                      (top - above() - plot_height() - axis_height()) / whole, key_rows());
    return text + (is_upright() ? lines() : bars());
  }

 private:
  static std::string shortened(const std::string& text) {
    const std::vector<std::string> lines = wrapped(text, title_characters);
    return lines.empty() ? "" : lines.front() + (lines.size() > 1 ? "..." : "");
  }

  bool is_upright() const { return chart_.kind == Chart::lines; }
  double above() const {
    return line_height * static_cast<double>(titles_.size() + subtitles_.size() + 1);
  }
  double plot_height() const {
    return is_upright() ? lines_height : row_height_ * static_cast<double>(chart_.labels.size());
  }
  double axis_height() const { return line_height * (is_upright() ? 2.8 : 1.8); }
  double below() const {
    return axis_height() + line_height * (static_cast<double>(key_rows()) + 0.6);
  }
  size_t key_rows() const {
    constexpr size_t sample_width = 12;
    const size_t across = std::max<size_t>(
        1, static_cast<size_t>(panel_width / character_width) / (key_width_ + sample_width));
    return key_width_ == 0 ? 0 : (chart_.series.size() + across - 1) / across;
  }

  std::string style_of(size_t index) const {
    const Series& series = chart_.series[index];
    return fmt::format("lc '{}' title {}",
                       series.muted ? muted_colour : colours.at(index % colours.size()),
                       literal(shortened(series.name)));
  }

  static std::string axis(char name, const Ticks& ticks, double least, double most,
                          bool logarithmic) {
    constexpr double room = 0.85 * panel_width / character_width;
    std::vector<std::string> entries;
    for (const Tick& tick : ticks) {
      if (tick.room <= room)
        entries.push_back(fmt::format("{} {:e}", tick_text(tick.text), tick.value));
    }
    return fmt::format("{1}set {0}range [{2:e}:{3:e}]\nset {0}tics ({4})\n", name,
                       logarithmic ? fmt::format("set logscale {}\n", name) : "", least, most,
                       join(entries));
  }

  std::string value_axis(char name) const {
    const Ticks ticks = value_ticks(chart_);
    constexpr double slack = 1.0001;  // Or rounding may lose a logarithmic axis its end ticks.
    return axis(name, ticks, ticks.front().value / slack, ticks.back().value * slack,
                chart_.is_logarithmic()) +
           fmt::format("set grid {}tics lt 1 lc '#d8dee4'\n", name);
  }

  std::string lines() const {
    const AcrossAxis across = across_axis(chart_);
    std::string text = value_axis('y') + axis('x', across.ticks, across.least, across.most, true) +
                       "set xlabel " + literal(chart_.across) + "\n";
    if (const std::optional<Landmark>& landmark = chart_.landmark) {
      const bool is_late = landmark->at * landmark->at > across.least * across.most;
      text += fmt::format(
          "set arrow from {0:e}, graph 0 to {0:e}, graph 1 nohead dt 3 lc '#57606a'\n"
          "set label {1} at {0:e}, graph 0.96 {2} tc '#57606a'\n",
          landmark->at, literal(landmark->text), is_late ? "right offset -0.7" : "left offset 0.7");
    }
    const Ticks values = value_ticks(chart_);
    std::vector<std::string> plots;
    std::string data;
    for (size_t index = 0; index < chart_.series.size(); ++index) {
      if (chart_.series[index].marks.empty()) continue;
      const int point = filled_points.at(index % filled_points.size()) - (chart_.predicted ? 1 : 0);
      plots.push_back(fmt::format("'-' with linespoints lw 2 dt {} pt {} ps 0.8 {}",
                                  chart_.predicted ? "(6,4)" : "1", point, style_of(index)));
      plots.push_back(
          fmt::format("'-' using 1:3:(0):($4-$3) with vectors heads size screen 0.004, 90 fixed lc "
                      "'{}' notitle",
                      colours.at(index % colours.size())));
      std::string rows;
      for (const Mark& mark : chart_.series[index].marks) {
        const auto [low, high] = mark.interval.value_or(std::pair(mark.value, mark.value));
        rows +=
            fmt::format("{:e} {:e} {:e} {:e}\n", mark.at, mark.value,
                        std::max(low, values.front().value), std::min(high, values.back().value));
      }
      data += fmt::format("{0}e\n{0}e\n", rows);
    }
    return text + "plot " + join(plots) + "\n" + data;
  }

  // The first row is at the top. A stack's layers follow each other, and a lone series has its
  // figures.
  std::string bars() const {
    std::string text =
        value_axis('x') +
        fmt::format("set yrange [{}:-0.5]\nunset ytics\nset style fill solid {} border\n",
                    static_cast<double>(labels_.size()) - 0.5, chart_.predicted ? 0.45 : 1);
    for (double row = 0; const std::vector<std::string>& lines : labels_) {
      const double step = 0.85 * line_height / row_height_;
      for (double at = row++ - step * static_cast<double>(lines.size() + 1) / 2;
           const std::string& line : lines)
        text += fmt::format("set label {} at graph -0.015, first {} right\n", literal(line),
                            at += step);
    }
    std::vector<double> lengths(labels_.size());
    std::vector<std::string> plots;
    std::string data;
    for (size_t index = 0; index < chart_.series.size(); ++index) {
      if (chart_.series[index].marks.empty()) continue;
      plots.push_back("'-' using 1:2:3:4:5:6 with boxxyerror " + style_of(index));
      for (const Mark& mark : chart_.series[index].marks) {
        double& length = lengths.at(static_cast<size_t>(mark.at));
        data += fmt::format("{0:e} {1} {0:e} {2:e} {3} {4}\n", length, mark.at, length + mark.value,
                            mark.at - 0.32, mark.at + 0.32);
        length += mark.value;
        if (chart_.kind == Chart::bars) text += annotation(mark);
      }
      data += "e\n";
    }
    return text + "plot " + join(plots) + "\n" + data;
  }

  // An interval that runs off the chart has no cap at that end.
  std::string annotation(const Mark& mark) const {
    std::string text = fmt::format("set label {} at graph 1.015, first {} left\n",
                                   literal(chart_.show(mark.value)), mark.at);
    if (!mark.interval) return text;
    const auto [low, high] = *mark.interval;
    const double end = value_ticks(chart_).back().value;
    return text + fmt::format(
                      "set arrow from {0:e}, {2} to {1:e}, {2} {3} size screen 0.005, 90 fixed "
                      "front lc '#1b1f24'\n",
                      low, std::min(high, end), mark.at, high > end ? "backhead" : "heads");
  }

  Chart chart_;
  std::vector<std::string> titles_;
  std::vector<std::string> subtitles_;
  std::vector<std::vector<std::string>> labels_;
  double row_height_ = bar_height;
  size_t key_width_ = 0;
  size_t label_width_ = 0;
};

std::vector<Panel> panels_of(const Result& result) {
  std::vector<Panel> panels;
  for (const Comparison& comparison : comparisons_of(result)) {
    const std::string& title = comparison.experiment->title;
    for (Chart& chart : charts_of(Grid(comparison)).main) {
      if (panels.size() == panels_max) {
        warn(fmt::format("a plot has at most {} charts; the HTML report has the others",
                         panels_max));
        return panels;
      }
      panels.emplace_back(std::move(chart),
                          title.empty() && result.scenario ? result.scenario->title : title);
    }
  }
  return panels;
}

std::string script_of(const std::vector<Panel>& panels, Picture picture) {
  constexpr double sharpness = 2;  // Of a PNG, for screens with small pixels.
  double whole = 0;
  for (const Panel& panel : panels) whole += panel.height();
  std::string text =
      picture == Picture::svg
          ? fmt::format("set terminal svg size {}, {} fontscale 1.3", panel_width, whole)
          : fmt::format(
                "set terminal pngcairo size {1}, {2} fontscale {0} linewidth {0} pointscale {0} "
                "dashlength {0}",
                sharpness, sharpness * panel_width, sharpness * whole);
  text +=
      " font 'sans,10' noenhanced background 'white'\nset encoding utf8\nset output 'picture'\nset "
      "multiplot\n";
  for (double top = whole; const Panel& panel : panels) {
    text += panel.script(top, whole);
    top -= panel.height();
  }
  return text + "unset multiplot\n";
}

}  // namespace

void require_plotter(const std::string& path) {
  if (is_on_path(plotter)) return;
  throw UserError("--output: {} needs {}, which is not on PATH; Debian's package is gnuplot-nox",
                  path, plotter);
}

std::string plot_of(const Result& result, Picture picture) {
  const std::vector<Panel> panels = panels_of(result);
  if (panels.empty()) throw RunError("this result has no figures to plot");
  const Scratch scratch;
  const fs::path& folder = scratch.path();
  write_file(folder / "script", script_of(panels, picture));
  if (run_to_end({{plotter, "--default-settings", "script"},
                  folder,
                  folder / "log",
                  {"LC_ALL=C.UTF-8", "XDG_CACHE_HOME=" + folder.string()}}) != 0)
    throw RunError("{} failed: {}", plotter, join(lines_of(contents_of(folder / "log")), " "));
  return contents_of(folder / "picture");
}

}  // namespace shmlab
