// One HTML file that works offline. Without JavaScript it lacks only its charts.
#pragma once

#include <string>

#include "client/experiment/result.hpp"
#include "client/report/document.hpp"

namespace shmlab {

std::string result_as_html(const Result& result);
std::string as_html(const Document& document, std::string_view title);

}  // namespace shmlab
