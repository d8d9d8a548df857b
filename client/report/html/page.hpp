// One HTML file that works offline. Without JavaScript it lacks only its charts.
#pragma once

#include <string>

#include "client/report/sections.hpp"

namespace shmlab {

std::string result_as_html(const Result& result, Depth depth);
std::string as_html(const Document& document, std::string_view title);

}  // namespace shmlab
