// The formats of a result.
#pragma once

#include "client/report/sections.hpp"

namespace shmlab {

struct Style {
  Depth depth = Depth::answer;
  bool colour = false;
};

struct Format {
  std::string_view name;  // As --format has it.
  std::vector<std::string> extensions;
  std::string (*render)(const Result& result, Style style);
  bool is_plot = false;
};

const Format& format_named(std::string_view name);  // Empty means the default.
const Format& format_of_file(const std::string& path);

}  // namespace shmlab
