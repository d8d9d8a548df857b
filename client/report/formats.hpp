// The formats of a result. All are rendered from its JSON, so a saved one gives the same report.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "client/report/document.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

struct Format {
  std::string_view name;  // As --format has it: see config/areas/command.cpp.
  std::vector<std::string> extensions;
  std::string (*render)(const Json& result, bool colour);
};

const Format& format_named(std::string_view name);  // Empty means the default.
const Format& format_of_file(const std::string& path);

std::string as_json(const Json& json);
// One line for each object, and a column for each key that any has. No text becomes a formula.
std::string as_csv(const std::vector<Json>& records);

}  // namespace shmlab
