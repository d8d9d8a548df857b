// One HTML file that works offline. Without JavaScript it lacks only its charts.
#pragma once

#include <string>

#include "client/report/document.hpp"
#include "config/wire/json.hpp"

namespace shmlab {

std::string result_as_html(const Json& result);
std::string as_html(const Document& document, std::string_view title);

}  // namespace shmlab
