#include "client/report/formats.hpp"

#include <filesystem>

#include "client/report/charts/plot.hpp"
#include "client/report/csv_table.hpp"
#include "client/report/html/page.hpp"
#include "client/report/sections.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

const std::vector<Format>& formats() {
  // clang-format off
  static const std::vector<Format> list = {
      {"table", {".txt"}, [](const Result& result, Style style) { return as_text(describe(result, style.depth), style.colour); }},
      {"json", {".json"}, [](const Result& result, Style) { return as_json(result); }},
      {"csv", {".csv"}, [](const Result& result, Style) { return result_as_csv(result); }},
      {"markdown", {".md", ".markdown"}, [](const Result& result, Style style) { return as_markdown(describe(result, style.depth)); }},
      {"html", {".html", ".htm"}, [](const Result& result, Style style) { return result_as_html(result, style.depth); }},
      {"svg", {".svg"}, [](const Result& result, Style) { return plot_of(result, Picture::svg); }, true},
      {"png", {".png"}, [](const Result& result, Style) { return plot_of(result, Picture::png); }, true},
  };
  // clang-format on
  return list;
}

}  // namespace

const Format& format_named(std::string_view name) {
  const auto found = std::ranges::find(formats(), name, &Format::name);
  return found == formats().end() ? formats().front() : *found;
}

const Format& format_of_file(const std::string& path) {
  const std::string extension = lower_case(std::filesystem::path(path).extension().string());
  std::vector<std::string> known;
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension) != 0) return format;
    known.push_back(format.extensions.front());
  }
  throw UserError("--output: the name '{}' must end in one of {}", path, join(known));
}

}  // namespace shmlab
