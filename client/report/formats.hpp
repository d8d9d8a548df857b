// The formats of a result.
#pragma once

#include "client/experiment/result.hpp"

namespace shmlab {

struct Format {
  std::string_view name;  // As --format has it.
  std::vector<std::string> extensions;
  std::string (*render)(const Result& result, bool colour);
};

const Format& format_named(std::string_view name);  // Empty means the default.
const Format& format_of_file(const std::string& path);

}  // namespace shmlab
